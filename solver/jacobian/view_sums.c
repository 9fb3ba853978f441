#include "jacobian/view_sums.h"

ViewSums view_sums_create(const Scene *scene) {
  Backend *backend = scene->backend;
  const int size = block_sum_size(scene->blocks.width);
  return (ViewSums){
      .blocks = scene->blocks,
      .view_partials = scene->layout.view_partials,
      .partials = backend_allocate(backend, scene->layout.runs, size * backend_real_bytes(backend)),
      .sums = backend_allocate(backend, scene->blocks.count, size * sizeof(double))};
}

void add_up_views(Backend *backend, const ViewSums *sums) {
  const int64_t shared = sums->blocks.count - sums->blocks.views;
  add_runs(backend, sums->blocks.views * sums->size, sums);
  if (shared) add_shared_views(backend, shared * sums->size, sums);
}

void collect_vector(Backend *backend, ViewSums sums, double *vector) {
  sums.size = sums.blocks.width;
  sums.vector = vector;
  sums.is_final = !sums.blocks.maps && !sums.blocks.shared_views;
  if (sums.is_final) sums.sums = vector;
  add_up_views(backend, &sums);
  if (!sums.is_final) map_vector(backend, sums.blocks.count * sums.blocks.width, &sums);
}

void collect_blocks(Backend *backend, ViewSums sums, bool eliminated, BlockSums out) {
  sums.size = block_sum_size(sums.blocks.width);
  sums.out = out;
  sums.diagonal_from_block = !eliminated;
  add_up_views(backend, &sums);
  map_blocks(backend, sums.blocks.count * sums.blocks.width, &sums);
}
