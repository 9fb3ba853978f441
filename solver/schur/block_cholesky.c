#include "schur/block_cholesky.h"

#include "algebra/dense_cholesky.h"
#include "algebra/sparse_cholesky.h"
#include "schur/block_cholesky_kernels.h"

struct BlockCholesky {
  Backend *backend;
  Packing packing;
  DenseCholesky dense;
  SparseCholesky *sparse; /* or NULL */
};

/* Numbers the free entries. Returns on the host, by block and one more, its first of them. */
static const int64_t *place_entries(Packing *packing, const Scene *scene) {
  Backend *backend = scene->backend;
  const int64_t width = scene->blocks.width;
  const int64_t size = scene->blocks.count * width;
  int32_t *places = backend_host(backend, size, sizeof *places);
  int64_t *first_places = backend_host(backend, scene->blocks.count + 1, sizeof *first_places);
  if (backend_failed(backend)) return NULL;
  for (int64_t entry = 0; entry < size; entry++) {
    places[entry] = scene->free_entries[entry] != 0 ? (int32_t)packing->order++ : -1;
    first_places[entry / width + 1] = packing->order;
  }
  packing->places = backend_duplicate(backend, places, size, sizeof *places);
  backend_release(backend, places);
  return first_places;
}

/* Takes 32-bit indices of the back end to the host. */
static const int64_t *widened(Backend *backend, const void *indices, int64_t count) {
  uint32_t *narrow = backend_host(backend, count, sizeof *narrow);
  int64_t *wide = backend_host(backend, count, sizeof *wide);
  backend_download(backend, narrow, indices, count * sizeof *narrow);
  for (int64_t i = 0; wide && i < count; i++) wide[i] = narrow[i];
  backend_release(backend, narrow);
  return wide;
}

/* Keeps each block's entries together. */
static const int64_t *order_by_blocks(Backend *backend, LowerPattern blocks,
                                      const int64_t *first_places) {
  int64_t *block_ordering = backend_host(backend, blocks.order, sizeof *block_ordering);
  int64_t *ordering = backend_host(backend, first_places[blocks.order], sizeof *ordering);
  sparse_ordering(backend, blocks, block_ordering);
  for (int64_t i = 0, next = 0; i < blocks.order && !backend_failed(backend); i++) {
    const int64_t *range = first_places + block_ordering[i];
    for (int64_t place = range[0]; place < range[1]; place++) ordering[next++] = place;
  }
  backend_release(backend, block_ordering);
  return ordering;
}

/* Returns the scalar rows' starts on the host. */
static const int64_t *place_rows(Packing *packing, Backend *backend, LowerPattern blocks,
                                 const int64_t *first_places) {
  int64_t *starts = backend_host(backend, packing->order + 1, sizeof *starts);
  int32_t *offsets = backend_host(backend, packing->matrix.count, sizeof *offsets);
  if (backend_failed(backend)) return NULL;
  for (int64_t a = 0; a < blocks.order; a++) {
    const int64_t diagonal = blocks.row_starts[a + 1] - 1;
    for (int64_t block = blocks.row_starts[a]; block < diagonal; block++) {
      const int64_t *range = first_places + blocks.columns[block];
      offsets[block + 1] = offsets[block] + (int32_t)(range[1] - range[0]);
    }
    for (int64_t row = first_places[a]; row < first_places[a + 1]; row++)
      starts[row + 1] = starts[row] + offsets[diagonal] + row - first_places[a] + 1;
  }
  packing->row_starts = backend_duplicate(backend, starts, packing->order + 1, sizeof *starts);
  packing->block_offsets =
      backend_duplicate(backend, offsets, packing->matrix.count, sizeof *offsets);
  backend_release(backend, offsets);
  return starts;
}

static void list_columns(int64_t *columns, LowerPattern blocks, const int64_t *first_places) {
  for (int64_t a = 0; a < blocks.order; a++)
    for (int64_t row = first_places[a]; row < first_places[a + 1]; row++)
      for (int64_t block = blocks.row_starts[a]; block < blocks.row_starts[a + 1]; block++) {
        const int64_t *range = first_places + blocks.columns[block];
        for (int64_t column = range[0]; column < range[1] && column <= row; column++)
          *columns++ = column;
      }
}

static void create_sparse(BlockCholesky *self, const int64_t *first_places) {
  Backend *backend = self->backend;
  Packing *packing = &self->packing;
  const BlockMatrix *matrix = &packing->matrix;
  LowerPattern blocks = {.order = matrix->order};
  blocks.row_starts = widened(backend, matrix->row_starts, matrix->order + 1);
  blocks.columns = widened(backend, matrix->columns, matrix->count);
  if (!blocks.row_starts || !blocks.columns) return;
  const int64_t *starts = place_rows(packing, backend, blocks, first_places);
  if (!starts) return;
  const int64_t count = starts[packing->order];
  backend_require(backend, (double)count * sizeof(double));
  packing->values = backend_allocate(backend, count, sizeof(double));
  packing->is_double = true;
  const int64_t *ordering = order_by_blocks(backend, blocks, first_places);
  int64_t *columns = backend_host(backend, count, sizeof *columns);
  if (!columns) return;
  list_columns(columns, blocks, first_places);
  self->sparse =
      sparse_cholesky_create(backend, (LowerPattern){packing->order, starts, columns}, ordering);
  backend_release(backend, ordering);
  backend_release(backend, blocks.columns);
  backend_release(backend, blocks.row_starts);
}

BlockCholesky *block_cholesky_create(const Scene *scene, const BlockMatrix *matrix,
                                     Factorization kind) {
  Backend *backend = scene->backend;
  BlockCholesky *self = backend_host(backend, 1, sizeof *self);
  if (!self) return NULL;
  *self = (BlockCholesky){.backend = backend, .packing.matrix = *matrix};
  Packing *packing = &self->packing;
  const int64_t *first_places = place_entries(packing, scene);
  packing->packed = backend_zeros(backend, packing->order, sizeof(double));
  if (backend_failed(backend)) return NULL;
  if (kind == FACTORIZATION_SPARSE) {
    create_sparse(self, first_places);
  } else {
    packing->is_double = backend->variant & VARIANT_FP64;
    self->dense = dense_cholesky_create(backend, packing->order, packing->is_double);
    packing->values = self->dense.matrix;
  }
  backend_release(backend, first_places);
  return backend_failed(backend) ? NULL : self;
}

bool block_cholesky_factor(BlockCholesky *self, const double *damping, double shift) {
  Packing *packing = &self->packing;
  packing->damping = damping;
  packing->shift = shift;
  if (!self->sparse)
    backend_clear(self->backend, packing->values,
                  backend_real_bytes(self->backend) * packing->order * packing->order);
  pack_block_row(self->backend, packing->matrix.count * packing->matrix.width, packing);
  return self->sparse ? sparse_cholesky_factor(self->sparse, packing->values)
                      : dense_cholesky_factor(&self->dense);
}

void block_cholesky_solve(BlockCholesky *self, const double *b, double *x) {
  Packing *packing = &self->packing;
  const int64_t size = packing->matrix.order * packing->matrix.width;
  packing->b = b;
  packing->x = x;
  pack_vector(self->backend, size, packing);
  if (self->sparse)
    sparse_cholesky_solve(self->sparse, packing->packed, packing->packed);
  else
    dense_cholesky_solve(&self->dense, packing->packed, packing->packed);
  unpack_vector(self->backend, size, packing);
}
