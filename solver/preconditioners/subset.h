/* M = Q'Q + damping, for cgnr, where Q is the rows of a seeded share of the observations.
 *
 * Those observations make a scene of their own. Eliminating its points and factorising its reduced
 * camera matrix is a Cholesky factorisation of M, with the points first. Where the system's lambda
 * is below a floor, the points are damped by the floor, and that matrix's diagonal is raised by the
 * difference. */
#pragma once

#include "scene/scene.h"

/* By observation, on the host: whether it is among the `share` of its track that is drawn. A point
 * keeps two at least, since with fewer only the damping would hold it. */
C_LINKAGE bool *choose_subset(Backend *backend, const sheaf_arrays *arrays, double share);

/* Points count in the subset's order; `places` has each one's index in the whole scene. */
typedef struct SubsetPass {
  Linearization whole, part;
  int64_t points, all_points, size;
  const int32_t *places;
  double lambda;
  double *damped_normals;
  const double *in; /* `in` and `out` are in the whole scene's order, as CG's vectors are */
  double *out;
} SubsetPass;

DECLARE_PASS(gather_subset_points, SubsetPass); /* by point */
DECLARE_PASS(damp_subset_points, SubsetPass);   /* by team of points */
DECLARE_PASS(start_subset_points, SubsetPass);  /* by point */
DECLARE_PASS(add_subset_blocks, SubsetPass);    /* by entry of the blocks */
DECLARE_PASS(finish_subset_points, SubsetPass); /* by point */
