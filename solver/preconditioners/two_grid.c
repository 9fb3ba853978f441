#include "preconditioners/two_grid.h"

static void *structure(System *system) {
  TwoGrid *self = backend_host(system->backend, 1, sizeof *self);
  if (!self) return NULL;
  self->factors = block_factors_create(system);
  self->space = coarse_space_create(system);
  return self;
}

static void values(void *state, System *system) {
  (void)system;
  ((TwoGrid *)state)->is_linearized = false;
}

/* Renewing the coarse grid costs as much as about 15 iterations, and an old one still gives a
 * positive definite M. So it serves until it has seen many, or a step with it has failed. */
static bool is_worn(const TwoGrid *self, const System *system) {
  enum { MOST_ITERATIONS = 32, MOST_CHANGE = 300 };
  return !system->iterations_before || !system->moved || self->iterations >= MOST_ITERATIONS ||
         system->lambda > MOST_CHANGE * self->lambda || self->lambda > MOST_CHANGE * system->lambda;
}

static void damping(void *state, System *system) {
  TwoGrid *self = state;
  block_factors_update(self->factors, system, system->sums.blocks);
  self->iterations += system->iterations_before;
  if (!is_worn(self, system)) return;
  if (!self->is_linearized) coarse_space_linearize(&self->space, system);
  coarse_space_factor(&self->space, system);
  self->is_linearized = true;
  self->lambda = system->lambda;
  self->iterations = 0;
}

static void apply(void *state, System *system, const double *r, double *z) {
  const TwoGrid *self = state;
  const CoarseSpace *space = &self->space;
  coarse_space_solve(space, system, r);
  combine_grids(system->backend, system->size,
                &(GridSum){self->factors, system->scene->blocks.views, space->seers, space->basis,
                           space->correction, r, z});
}

const Preconditioner two_grid_preconditioner = {structure, values, damping, apply, NULL};
