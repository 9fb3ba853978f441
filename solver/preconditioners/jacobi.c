#include "preconditioners/jacobi.h"

#include "preconditioners/block_diagonal.h"

typedef struct Jacobi {
  BlockFactors factors;
  double *blocks;
} Jacobi;

static void *structure(System *system) {
  const Blocks *blocks = &system->scene->blocks;
  Jacobi *self = backend_host(system->backend, 1, sizeof *self);
  if (!self) return NULL;
  self->factors = block_factors_create(system);
  self->blocks = backend_allocate(system->backend, blocks->count,
                                  triangle_size(blocks->width) * sizeof(double));
  return self;
}

static void values(void *state, System *system) {
  const Jacobi *self = state;
  system->kind->sum_blocks(system->jacobian, false, (BlockSums){.blocks = self->blocks});
}

static void damping(void *state, System *system) {
  const Jacobi *self = state;
  block_factors_update(self->factors, system, self->blocks);
}

static const BlockFactors *factors(void *state) { return &((Jacobi *)state)->factors; }

static void apply(void *state, System *system, const double *r, double *z) {
  block_factors_apply(*factors(state), system, r, z);
}

const Preconditioner jacobi_preconditioner = {structure, values, damping, apply, factors};
