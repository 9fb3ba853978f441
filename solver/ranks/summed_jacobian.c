/* The Jacobian of all ranks' observations. A point's observations lie on one rank, so S, its
 * blocks and its right-hand side are the sums of those that the ranks find by themselves. */
#include "ranks/state.h"

typedef struct SummedJacobian {
  Ranks *ranks;
  const JacobianKind *kind;
  void *own;
  int64_t vector_size, blocks_size;
  double *stage;
} SummedJacobian;

static void refresh(void *state, double lambda, bool moved) {
  const SummedJacobian *self = state;
  self->kind->refresh(self->own, lambda, moved);
}

static void sum_blocks(void *state, bool eliminated, BlockSums sums) {
  const SummedJacobian *self = state;
  self->kind->sum_blocks(self->own, eliminated, sums);
  if (sums.blocks) ranks_sum(self->ranks, sums.blocks, self->blocks_size, self->stage);
  double *const vectors[] = {sums.rhs, sums.diagonal, sums.gradient};
  for (size_t i = 0; i < sizeof vectors / sizeof *vectors; i++)
    if (vectors[i]) ranks_sum(self->ranks, vectors[i], self->vector_size, self->stage);
}

static void schur_product(void *state, const double *x, double *y) {
  const SummedJacobian *self = state;
  self->kind->schur_product(self->own, x, y);
  ranks_sum(self->ranks, y, self->vector_size, self->stage);
}

static void eliminate(void *state, const double *x) {
  const SummedJacobian *self = state;
  self->kind->eliminate(self->own, x);
}

void ranks_attach(Ranks *ranks, System *system) {
  static const JacobianKind SUMMED = {.refresh = refresh,
                                      .sum_blocks = sum_blocks,
                                      .schur_product = schur_product,
                                      .eliminate = eliminate};
  if (!ranks) return;
  Backend *backend = ranks->backend = system->backend;
  const Blocks *blocks = &system->scene->blocks;
  const int64_t blocks_size = blocks->count * triangle_size(blocks->width);
  SummedJacobian *self = backend_host(backend, 1, sizeof *self);
  if (!self) return;
  *self = (SummedJacobian){ranks, system->kind, system->jacobian, system->size, blocks_size, NULL};
  if (backend_is_device(backend)) self->stage = backend_host(backend, blocks_size, sizeof(double));
  ranks->summary.vector_bytes = system->size * sizeof(double);
  system->kind = &SUMMED;
  system->product = schur_product;
  system->jacobian = system->product_owner = self;
}
