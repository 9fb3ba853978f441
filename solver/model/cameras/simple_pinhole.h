/* f, cx, cy. */
PORTABLE void TYPED(simple_pinhole_lens)(const Scalar *k, const Scalar *p, TYPED(Lens) * lens) {
  TYPED(distort_radially)(lens, p, 1, 0);
  TYPED(focus)(lens, k, 1, true);
}
