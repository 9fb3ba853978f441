/* k1 to k4. The distorted radius is a (1 + k1 a^2 + ... + k4 a^8), with a = atan |p|. */
DEVICE TYPED(Distorted) TYPED(fisheye)(const Number *k, const Number p[2]) {
  const Number square = p[0] * p[0] + p[1] * p[1] + (Scalar)1e-30; /* no 0 / 0 at the centre */
  const Number inverse = TYPED(reciprocal_root)(square);
  const Number angle = TYPED(arc_tangent)(square * inverse);
  const Number ratio = angle * inverse;
  const Number a2 = angle * angle;
  const Number factor = ratio * (1 + a2 * (k[0] + a2 * (k[1] + a2 * (k[2] + a2 * k[3]))));
  const Number by_angle = 1 + a2 * (3 * k[0] + a2 * (5 * k[1] + a2 * (7 * k[2] + a2 * 9 * k[3])));
  const Number by_radius = by_angle * TYPED(reciprocal)(1 + square);
  TYPED(Distorted)
  out = TYPED(distort_radially)(p, factor, (by_radius - factor) * inverse * inverse / 2);
  UNROLLED (i, 2)
    UNROLLED (n, COEFFICIENTS) out.by_k[i][n] = a2 * (n ? out.by_k[i][n - 1] : ratio * p[i]);
  return out;
}
