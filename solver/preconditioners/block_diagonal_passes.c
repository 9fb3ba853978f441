#include "backend/kernel.h"

#include "preconditioners/block_diagonal.h"

/* Cholesky's factor of the damped block with its diagonal raised by the share `shift`. The
 * factor's diagonal is left inverted. */
DEVICE bool factor_shifted(const double *block, const double *damping, double shift, double *L) {
  bool is_definite = true;
  UNROLLED (i, WIDTH)
    UNROLLED (j, i + 1) {
      double entry = block[lower_at(i, j)];
      if (i == j) entry = shifted_diagonal(entry, damping[i], shift);
      UNROLLED (k, j) entry -= L[lower_at(i, k)] * L[lower_at(j, k)];
      if (i == j) is_definite &= is_sound_pivot(entry, damping[i]);
      L[lower_at(i, j)] = i == j ? inverse_root(entry) : entry * L[lower_at(j, j)];
    }
  return is_definite;
}

KERNEL(factor_blocks, HEAVY_ITEMS) {
  double L[TRIANGLE];
  double shift = 0;
  const double *block = args->blocks + index * TRIANGLE;
  while (!factor_shifted(block, args->damping + index * WIDTH, shift, L))
    if (!raise_shift(&shift, args->report)) break;
  UNROLLED (j, WIDTH)
    UNROLLED (i, WIDTH) {
      if (i <= j) continue;
      double sum = 0;
      UNROLLED (k, i)
        if (k >= j) sum += L[lower_at(i, k)] * L[lower_at(k, j)];
      L[lower_at(i, j)] = -sum * L[lower_at(i, i)];
    }
  UNROLLED (i, TRIANGLE) set_factor_entry(args->factors, index, i, L[i]);
}

KERNEL(solve_blocks, HEAVY_ITEMS) {
  double r[WIDTH];
  double z[WIDTH];
  UNROLLED (i, WIDTH) {
    r[i] = args->r[index * WIDTH + i];
    z[i] = 0;
  }
  UNROLLED (i, WIDTH) {
    double half = 0;
    UNROLLED (j, i + 1) half += factor_entry(args->factors, index, i, j) * r[j];
    UNROLLED (j, i + 1) z[j] += factor_entry(args->factors, index, i, j) * half;
  }
  UNROLLED (i, WIDTH) args->z[index * WIDTH + i] = z[i];
}
