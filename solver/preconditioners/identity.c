/* M = I, after the columns' scaling. */
#include "linear/cgnr.h"

static void *structure(System *system) {
  (void)system;
  return NULL;
}

static void apply(void *self, System *system, const double *r, double *z) {
  (void)self;
  backend_copy(system->backend, z, r, cg_size(system) * sizeof(double));
}

const Preconditioner identity_preconditioner = {.structure = structure, .apply = apply};
