/* fx, fy, cx, cy, k1 to k4. The distorted radius is a (1 + k1 a^2 + ... + k4 a^8), a = atan |p|. */
PORTABLE void TYPED(opencv_fisheye_lens)(const Scalar *k, const Scalar *p, TYPED(Lens) * lens) {
  const Scalar square = p[0] * p[0] + p[1] * p[1];
  const bool at_centre = square < (Scalar)1e-20;
  const Scalar radius = (Scalar)sqrt(square);
  const Scalar angle = (Scalar)atan(radius);
  Scalar term = at_centre ? 1 : angle / radius; /* a^(2n + 1) / |p| */
  Scalar power = 1;                             /* a^2n */
  Scalar factor = term;
  Scalar by_angle = 1;
  UNROLLED (n, 4) {
    term *= angle * angle;
    power *= angle * angle;
    factor += k[4 + n] * term;
    by_angle += (Scalar)(2 * n + 3) * k[4 + n] * power;
    UNROLLED (i, 2) lens->by_k[i][4 + n] = term * p[i];
  }
  const Scalar slope = at_centre ? 0 : (by_angle / (1 + square) - factor) / (2 * square);
  TYPED(distort_radially)(lens, p, factor, slope);
  TYPED(focus)(lens, k, 2, true);
}
