/* The Jacobian that is never stored: recomputing it from a view's record and a point's is cheaper
 * than reading it. S x is then two passes over indices, without atomics: by point,
 * y = C^-1 E'F x, and by view, F'(F x - E y). */
#pragma once

#include "jacobian/view_sums.h"

typedef struct Recompute {
  Scene *scene;
  Phases *phases;
  ViewSums sums;
} Recompute;

typedef struct RecomputePass {
  Layout layout;
  Linearization at;
  void *partials;
  bool eliminated;
} RecomputePass;

C_LINKAGE RecomputePass recompute_pass(const Recompute *self);
C_LINKAGE void recompute_pass_by_point(const Recompute *self);
/* Leaves the partial sums of the blocks in `sums`. */
C_LINKAGE void recompute_sum_runs(const Recompute *self, bool eliminated);

DECLARE_PASS(point_pass, RecomputePass);                  /* by slice */
DECLARE_DEVICE_PASS(scattered_point_pass, RecomputePass); /* the same */
DECLARE_PASS(view_pass, RecomputePass);                   /* by run */
DECLARE_PASS(sum_run_blocks, RecomputePass);              /* by run */
