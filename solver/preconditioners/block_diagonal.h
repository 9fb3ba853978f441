/* The inverse of a block-diagonal matrix, kept as L with L'L = A^-1 for each block, which stays
 * positive definite however it is rounded. */
#pragma once

#include "preconditioners/preconditioner.h"
#include "support/bf16.h"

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
#endif
