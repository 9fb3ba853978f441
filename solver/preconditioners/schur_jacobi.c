/* M = the diagonal blocks of S. They depend on the points' damping, and the pass that finds the
 * right-hand side finds them too. */
#include "preconditioners/block_diagonal.h"

static void *structure(System *system) {
  BlockFactors *self = backend_host(system->backend, 1, sizeof *self);
  if (self) *self = block_factors_create(system);
  return self;
}

static const BlockFactors *factors(void *self) { return self; }

static void damping(void *self, System *system) {
  block_factors_update(*factors(self), system, system->sums.blocks);
}

static void apply(void *self, System *system, const double *r, double *z) {
  block_factors_apply(*factors(self), system, r, z);
}

const Preconditioner schur_jacobi_preconditioner = {structure, NULL, damping, apply, factors};
