#include "schur/block_product.h"

#include "layout/indexing.h"

BlockProduct block_product_create(Backend *backend, const BlockMatrix *matrix) {
  BlockProduct self = {.backend = backend, .matrix = *matrix};
  uint32_t *columns = backend_allocate(backend, matrix->count, sizeof *columns);
  backend_copy(backend, columns, matrix->columns, matrix->count * sizeof *columns);
  self.column_blocks = sort_indices(backend, &columns, matrix->count, bits_for(matrix->order));
  self.column_starts = group_starts(backend, columns, matrix->count, 0, matrix->order);
  backend_release(backend, columns);
  self.rounded = backend_zeros(backend, matrix->order,
                               backend_real_bytes(backend) * VECTOR_STRIDE((size_t)matrix->width));
  return self;
}

void block_product_apply(const BlockProduct *self, const double *x, double *y) {
  BlockProduct pass = *self;
  pass.x = x;
  pass.y = y;
  round_vector(self->backend, self->matrix.order * self->matrix.width, &pass);
  multiply_block_row(self->backend, self->matrix.order, &pass);
}
