/* k1, k2, p1, p2: (1 + k1 |p|^2 + k2 |p|^4) p + 2 (t.p) p + |p|^2 t, with t = (p2, p1). */
DEVICE TYPED(Distorted) TYPED(brown_conrady)(const Number *k, const Number p[2]) {
  const Number t[2] = {k[3], k[2]};
  const Number across = 2 * p[0] * p[1];
  const Number square = p[0] * p[0] + p[1] * p[1];
  const Number factor = 1 + square * (k[0] + square * k[1]) + 2 * (t[0] * p[0] + t[1] * p[1]);
  TYPED(Distorted) out = TYPED(distort_radially)(p, factor, k[0] + 2 * square * k[1]);
  UNROLLED (i, 2) {
    out.value[i] += square * t[i];
    out.by_p[i][i] += 4 * t[i] * p[i];
    out.by_k[i][0] = square * p[i];
    out.by_k[i][1] = square * out.by_k[i][0];
    out.by_k[i][2 + i] = across;
    out.by_k[i][3 - i] = square + 2 * p[i] * p[i];
  }
  out.by_p[0][1] = out.by_p[1][0] += 2 * (t[0] * p[1] + t[1] * p[0]);
  return out;
}
