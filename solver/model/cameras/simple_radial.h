/* f, cx, cy, k. */
PORTABLE void TYPED(simple_radial_lens)(const Scalar *k, const Scalar *p, TYPED(Lens) * lens) {
  TYPED(distort_by_polynomial)(lens, k, p, 3, 1);
  TYPED(focus)(lens, k, 1, true);
}
