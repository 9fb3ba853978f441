/* The inverse of a block-diagonal matrix, kept as L with L'L = A^-1 for each block, which stays
 * positive definite however it is rounded. */
#pragma once

#include "preconditioners/preconditioner.h"
#include "support/bf16.h"

#include <math.h>

struct BlockFactors {
  void *triangles; /* Real, or Bf16 */
  bool is_bf16;
};

C_LINKAGE BlockFactors block_factors_create(const System *system);
/* Of `blocks`, a lower triangle each, with the system's damping. */
C_LINKAGE void block_factors_update(BlockFactors factors, const System *system,
                                    const double *blocks);
C_LINKAGE void block_factors_apply(BlockFactors factors, const System *system, const double *r,
                                   double *z);

typedef struct BlockPass {
  BlockFactors factors;
  const double *blocks, *damping, *r;
  double *z;
  Report *report;
} BlockPass;
DECLARE_PASS(factor_blocks, BlockPass); /* by block */
DECLARE_PASS(solve_blocks, BlockPass);  /* by block */

#ifdef KERNEL_VARIANT
DEVICE double factor_entry(BlockFactors factors, int64_t block, int row, int column) {
  const int64_t at = block * TRIANGLE + lower_at(row, column);
  if (!REAL_IS_DOUBLE && factors.is_bf16) return from_bf16(((const Bf16 *)factors.triangles)[at]);
  return ((const Real *)factors.triangles)[at];
}

DEVICE void set_factor_entry(BlockFactors factors, int64_t block, int at, double value) {
  if (!REAL_IS_DOUBLE && factors.is_bf16)
    ((Bf16 *)factors.triangles)[block * TRIANGLE + at] = to_bf16((float)value);
  else
    ((Real *)factors.triangles)[block * TRIANGLE + at] = (Real)value;
}

/* A block that rounding has left indefinite is factorised again, with its diagonal raised by an
 * ever larger share. */
DEVICE double shifted_diagonal(double entry, double damping, double shift) {
  return fabs(entry) * (1 + shift) + damping;
}

DEVICE bool is_sound_pivot(double pivot, double damping) { return pivot > 0.25 * damping; }

/* Returns false when it is time to give up. */
DEVICE bool raise_shift(double *shift, Report *report) {
  if (*shift >= 1e12) return false;
  report->breakdowns[BREAKDOWN_BLOCK] = 1;
  *shift = *shift > 0 ? 100 * *shift : REAL_IS_DOUBLE ? 1e-12 : 1e-6;
  return true;
}
#endif
