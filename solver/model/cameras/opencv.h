/* fx, fy, cx, cy, k1, k2, p1, p2. With t = (p2, p1), the tangential part is 2 (t.p) p + |p|^2 t. */
PORTABLE void TYPED(opencv_lens)(const Scalar *k, const Scalar *p, TYPED(Lens) * lens) {
  const Scalar t[2] = {k[7], k[6]};
  const Scalar along = 2 * (t[0] * p[0] + t[1] * p[1]);
  const Scalar square = p[0] * p[0] + p[1] * p[1];
  TYPED(distort_by_polynomial)(lens, k, p, 4, 2);
  UNROLLED (i, 2) {
    lens->pixel[i] += along * p[i] + square * t[i];
    UNROLLED (j, 2) {
      lens->by_p[i][j] += 2 * (p[i] * t[j] + t[i] * p[j]) + (i == j ? along : 0);
      lens->by_k[i][7 - j] = 2 * p[i] * p[j] + (i == j ? square : 0);
    }
  }
  TYPED(focus)(lens, k, 2, true);
}
