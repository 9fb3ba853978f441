/* The normal equations of all unknowns. A vector has the blocks' entries, then those of the
 * observed points, coordinate by coordinate. All are scaled. */
#pragma once

#include "linear/cg.h"

typedef struct Cgnr {
  System *system;
  Cg cg;
  double *rhs, *damping, *x;
  double *point_scale; /* 0 for a held point */
} Cgnr;

static inline bool keeps_points(const System *system) {
  return system->settings->linear_solver == SOLVER_CGNR;
}

/* The size of the vectors that CG and its preconditioner work on. */
static inline int64_t cg_size(const System *system) {
  return system->size + (keeps_points(system) ? 3 * system->scene->layout.points : 0);
}

/* The vectors are the points' parts. */
typedef struct CgnrPoints {
  Linearization at;
  int64_t points, all_points;
  double lambda;
  double *scale, *rhs, *damping;
  const double *in;
  double *out;
} CgnrPoints;

C_LINKAGE CgnrPoints cgnr_points(const System *system);

DECLARE_PASS(prepare_cgnr_points, CgnrPoints); /* by team of points */
DECLARE_PASS(solve_cgnr_points, CgnrPoints);   /* by point: out = C^-1 in */
DECLARE_PASS(unscale_cgnr_points, CgnrPoints); /* by point: out is the step, laid out as Move's */
