/* M = I, after the columns' scaling. */
#include "preconditioners/preconditioner.h"

static void *structure(System *system) {
  (void)system;
  return NULL;
}

static void apply(void *self, System *system, const double *r, double *z) {
  (void)self;
  backend_copy(system->backend, z, r, system->size * sizeof(double));
}

const Preconditioner identity_preconditioner = {.structure = structure, .apply = apply};
