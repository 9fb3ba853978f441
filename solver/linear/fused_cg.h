/* All of CG and the points' elimination as one cooperative kernel, for the recomputed Jacobian and
 * a block-diagonal preconditioner. Small problems would otherwise wait on launches. */
#pragma once

#include "jacobian/recompute.h"
#include "linear/cg.h"
#include "preconditioners/block_diagonal.h"

typedef struct FusedCg {
  RecomputePass pass;
  Blocks blocks;
  CgVectors vectors;
  const double *rhs;
  BlockFactors factors;
} FusedCg;
DECLARE_DEVICE_PASS(fused_cg, FusedCg); /* the count is the most teams that it can use */
