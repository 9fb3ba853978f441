#include "preconditioners/two_grid.h"

static void *structure(System *system) {
  TwoGrid *self = backend_host(system->backend, 1, sizeof *self);
  if (!self) return NULL;
  self->factors = block_factors_create(system);
  self->space = coarse_space_create(system);
  return self;
}

static void values(void *state, System *system) {
  const TwoGrid *self = state;
  coarse_space_linearize(&self->space, system);
}

static void damping(void *state, System *system) {
  const TwoGrid *self = state;
  block_factors_update(self->factors, system, system->sums.blocks);
  coarse_space_factor(&self->space, system);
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
