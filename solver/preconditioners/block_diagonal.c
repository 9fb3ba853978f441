#include "preconditioners/block_diagonal.h"

BlockFactors block_factors_create(const System *system) {
  const Blocks *blocks = &system->scene->blocks;
  const bool is_bf16 = system->settings->precision == PRECISION_BF16;
  const size_t size = is_bf16 ? sizeof(Bf16) : backend_real_bytes(system->backend);
  return (BlockFactors){
      backend_allocate(system->backend, blocks->count, triangle_size(blocks->width) * size),
      is_bf16};
}

void block_factors_update(BlockFactors factors, const System *system, const double *blocks) {
  factor_blocks(system->backend, system->scene->blocks.count,
                &(BlockPass){.factors = factors,
                             .blocks = blocks,
                             .damping = system->damping,
                             .report = system->scene->report});
}

void block_factors_apply(BlockFactors factors, const System *system, const double *r, double *z) {
  solve_blocks(system->backend, system->scene->blocks.count,
               &(BlockPass){.factors = factors, .r = r, .z = z});
}
