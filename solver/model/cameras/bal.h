/* f, k1, k2. The camera looks down -z, so it sees -p. */
PORTABLE void TYPED(bal_lens)(const Scalar *k, const Scalar *p, TYPED(Lens) * lens) {
  const Scalar seen[2] = {-p[0], -p[1]};
  TYPED(distort_by_polynomial)(lens, k, seen, 1, 2);
  UNROLLED (i, 2)
    UNROLLED (j, 2) lens->by_p[i][j] = -lens->by_p[i][j];
  TYPED(focus)(lens, k, 1, false);
}
