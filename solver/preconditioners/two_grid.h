/* M^-1 = D^-1 + P (P'A P)^-1 P', where A is S with its damping, D its diagonal blocks and P the
 * coarse space. The second term removes the bending of the whole scene, which block Jacobi passes
 * on by one view an iteration. See Konolige and Brown, Multigrid for Bundle Adjustment. */
#pragma once

#include "preconditioners/block_diagonal.h"
#include "preconditioners/coarse/coarse_space.h"

typedef struct TwoGrid {
  BlockFactors factors;
  CoarseSpace space;
  bool is_linearized; /* the space is that of the present parameters */
  double lambda;      /* at which its matrix was inverted; 0 for never */
  int64_t iterations; /* since then */
} TwoGrid;

typedef struct GridSum {
  BlockFactors factors;
  int64_t views;
  const int32_t *seers;
  const double *basis, *correction, *r;
  double *z;
} GridSum;
DECLARE_PASS(combine_grids, GridSum); /* by entry */
