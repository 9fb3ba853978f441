/* The damped linear system of one step, and the methods that solve it. */
#pragma once

#include "jacobian/jacobian.h"

typedef struct System System;

struct System {
  Backend *backend;
  Scene *scene;
  const Settings *settings;
  Phases *phases;
  const JacobianKind *kind;
  void *jacobian;

  double lambda;             /* the inverse of the radius */
  double eta;                /* this step's tolerance for an iterative solver */
  int32_t iterations_before; /* of the last step's linear solver; 0 at a solve's first step */
  bool moved;                /* false where only `lambda` differs from the last step */
  bool is_scaled;            /* columns have Jacobi's scaling */

  int64_t size; /* of the blocks' unknowns */
  BlockSums sums;
  double *damping; /* 1 for a zero column */
  double *step;
  double *point_step; /* set by a solver that does not eliminate the points; see Move */

  /* y = A x, without the blocks' damping: the Jacobian's S unless a solver sets another. */
  void (*product)(void *owner, const double *x, double *y);
  void *product_owner;

  /* NULL, or queues a step's first work ahead of `solve`, at the parameters last evaluated. */
  void (*start_early)(System *system);
  double early_lambda; /* the damping that it had; 0 if none followed the last evaluation */
};

typedef struct LinearSolver {
  /* The result belongs to the back end, and is `self` below. */
  void *(*create)(System *system);
  /* Queues the work that fills `step` and the report's `decrease`, `linear_iterations` and
   * `breakdowns`, and leaves the points' step in their records (see `eliminate`). */
  void (*solve)(void *self, System *system);
} LinearSolver;

C_LINKAGE const LinearSolver iterative_schur_solver, power_series_solver;
C_LINKAGE const LinearSolver cgnr_solver;
C_LINKAGE const LinearSolver dense_schur_solver, sparse_schur_solver;

/* These two are NULL for a method that this build lacks. */
C_LINKAGE const LinearSolver *linear_solver_of(const Settings *settings);
C_LINKAGE const JacobianKind *jacobian_kind_of(const Settings *settings);

C_LINKAGE void system_create(System *system, Scene *scene, const Settings *settings,
                             Phases *phases);
/* Scales column j by 1 / (1 + |J_j|), if the method calls for it. Once, after the first evaluation.
 */
C_LINKAGE void system_scale_columns(System *system);
/* Brings the Jacobian up to date with the parameters and the damping. */
C_LINKAGE void system_refresh(System *system);
/* A solver's first act: refreshes the Jacobian, and fills `sums`, `damping` and the report's
 * gradient. */
C_LINKAGE void system_linearize(System *system, bool eliminated);
