/* All of CG and the points' elimination as one cooperative kernel, for the recomputed Jacobian and
 * a block-diagonal preconditioner. Small problems would otherwise wait on launches. */
#pragma once

#include "jacobian/recompute.h"
#include "linear/cg.h"
#include "linear/system_kernels.h"
#include "preconditioners/block_diagonal.h"

C_LINKAGE bool can_fuse(const Cg *cg, const System *system);
/* Gives a system that can fuse its `start_early`, where that pays. */
C_LINKAGE void offer_early_start(System *system);
/* Does all that a LinearSolver's `solve` must. */
C_LINKAGE void solve_fused(Cg *cg, System *system);

/* From the partial sums of the blocks to the right-hand side, the damping, the report's gradient
 * and schur_jacobi's factors. With shared lenses, the sums must have been added up. */
typedef struct FusedStart {
  ViewSums sums;
  Diagonal diagonal;
  BlockFactors factors;
} FusedStart;
DECLARE_DEVICE_PASS(fused_start, FusedStart); /* by block */

typedef struct FusedCg {
  RecomputePass pass;
  Blocks blocks;
  CgVectors vectors;
  const double *rhs;
  BlockFactors factors;
} FusedCg;
DECLARE_DEVICE_PASS(fused_cg, FusedCg); /* the count is the most teams that it can use */
