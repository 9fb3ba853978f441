/* f, cx, cy, k1, k2. */
PORTABLE void TYPED(radial_lens)(const Scalar *k, const Scalar *p, TYPED(Lens) * lens) {
  TYPED(distort_by_polynomial)(lens, k, p, 3, 2);
  TYPED(focus)(lens, k, 1, true);
}
