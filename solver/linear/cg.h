/* Preconditioned conjugate gradients from zero, for (A + diag(damping)) x = b. */
#pragma once

#include "linear/iteration.h"
#include "preconditioners/preconditioner.h"

typedef struct CgVectors {
  Stopping stopping;
  const double *damping;
  double *x, *r, *z, *w, *p, *q; /* w = A z, and q = (A + damping) p */
  int32_t iteration;
} CgVectors;

typedef struct Cg {
  CgVectors vectors;
  int64_t size;
  const Preconditioner *preconditioner;
  void *preconditioner_state;
} Cg;

/* Builds the structure of the preconditioner that the settings name. */
C_LINKAGE Cg cg_create(System *system, int64_t size);
/* With a preconditioner whose state the caller keeps up to date. */
C_LINKAGE Cg cg_create_with(System *system, int64_t size, const Preconditioner *preconditioner,
                            void *state);
/* Brings the tolerance and the preconditioner up to date. */
C_LINKAGE void cg_prepare(Cg *cg, System *system);
/* A is the system's product. */
C_LINKAGE void cg_solve(Cg *cg, System *system, const double *damping, const double *b, double *x);

DECLARE_KERNEL(cg_measure, CgVectors);
DECLARE_KERNEL(cg_update, CgVectors);
DECLARE_KERNEL(cg_guess, CgVectors);
