#include "preconditioners/jacobi.h"

#include "linear/cgnr.h"
#include "preconditioners/block_diagonal.h"

typedef struct Jacobi {
  BlockFactors factors;
  double *blocks; /* under cgnr the system's own, which are of F'F there */
} Jacobi;

static void *structure(System *system) {
  const Blocks *blocks = &system->scene->blocks;
  Jacobi *self = backend_host(system->backend, 1, sizeof *self);
  if (!self) return NULL;
  self->factors = block_factors_create(system);
  self->blocks = keeps_points(system)
                     ? system->sums.blocks
                     : backend_allocate(system->backend, blocks->count,
                                        triangle_size(blocks->width) * sizeof(double));
  return self;
}

static void values(void *state, System *system) {
  const Jacobi *self = state;
  if (keeps_points(system)) return;
  system->kind->sum_blocks(system->jacobian, false, (BlockSums){.blocks = self->blocks});
}

static void damping(void *state, System *system) {
  const Jacobi *self = state;
  block_factors_update(self->factors, system, self->blocks);
}

static const BlockFactors *factors(void *state) { return &((Jacobi *)state)->factors; }

static void apply(void *state, System *system, const double *r, double *z) {
  block_factors_apply(*factors(state), system, r, z);
  if (!keeps_points(system)) return;
  CgnrPoints points = cgnr_points(system);
  points.in = r + system->size;
  points.out = z + system->size;
  solve_cgnr_points(system->backend, points.points, &points);
}

const Preconditioner jacobi_preconditioner = {structure, values, damping, apply, factors};
