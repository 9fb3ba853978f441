/* M = the diagonal blocks of S. They depend on the points' damping, and the pass that finds the
 * right-hand side finds them too, as does forming an explicit S. */
#include "preconditioners/grouped_inverse.h"

typedef struct SchurJacobi {
  BlockFactors factors;
  GroupedInverse grouped; /* for an explicit S */
} SchurJacobi;

static void *structure(System *system) {
  SchurJacobi *self = backend_host(system->backend, 1, sizeof *self);
  if (!self) return NULL;
  self->factors = block_factors_create(system);
  if (system->settings->explicit_schur_complement) self->grouped = grouped_inverse_create(system);
  return self;
}

static const BlockFactors *factors(void *state) { return &((SchurJacobi *)state)->factors; }

static void damping(void *state, System *system) {
  SchurJacobi *self = state;
  if (system->settings->explicit_schur_complement)
    grouped_inverse_update(&self->grouped, self->factors, system, system->sums.blocks);
  else
    block_factors_update(self->factors, system, system->sums.blocks);
}

static void apply(void *state, System *system, const double *r, double *z) {
  block_factors_apply(*factors(state), system, r, z);
}

const Preconditioner schur_jacobi_preconditioner = {structure, NULL, damping, apply, factors};
