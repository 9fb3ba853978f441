/* fx, fy, cx, cy. */
PORTABLE void TYPED(pinhole_lens)(const Scalar *k, const Scalar *p, TYPED(Lens) * lens) {
  TYPED(distort_radially)(lens, p, 1, 0);
  TYPED(focus)(lens, k, 2, true);
}
