/* The structure of the stored Jacobian. */
#include "jacobian/stored.h"
#include "layout/indexing.h"

/* The least that it takes. */
static double stored_bytes(const Stored *self, size_t value_bytes) {
  const double values = E_CELL_SIZE + 2.0 * self->scene->blocks.width;
  const double real = (double)backend_real_bytes(self->scene->backend);
  const double blocks = values * (double)value_bytes + 4 * sizeof(SparseCell) + 20 + 4 * real;
  const double csr = 2 * (values * (double)(value_bytes + 4) + sizeof(CsrPlace) + 8);
  return (double)self->rows.count * (blocks + (self->uses_csr ? csr : 0));
}

static void order_rows(StoredRows *rows, Backend *backend, const Layout *layout) {
  rows->points = backend_allocate(backend, rows->count, sizeof *rows->points);
  backend_copy(backend, rows->points, layout->entry_points, rows->count * sizeof *rows->points);
  rows->entries = sort_indices(backend, &rows->points, rows->count, bits_for(layout->points));
}

static void create_views(Stored *self) {
  const Scene *scene = self->scene;
  Backend *backend = scene->backend;
  const int64_t count = self->rows.count;
  const int64_t points = scene->layout.points;
  BlockSparse matrix = {.rows = {.blocks = count, .size = 2 * count, .thickest = 2},
                        .columns = {.blocks = points + scene->blocks.views,
                                    .size = 3 * points + scene->blocks.views * scene->blocks.width,
                                    .thickest = scene->blocks.width},
                        .values = self->rows.values};
  if (matrix.rows.size > UINT32_MAX || matrix.columns.size > UINT32_MAX)
    backend_fail(backend, SHEAF_UNSUPPORTED,
                 "the Jacobian has %lld rows and %lld columns, and a stored one at most %u of "
                 "each; use jacobian recompute",
                 (long long)matrix.rows.size, (long long)matrix.columns.size, UINT32_MAX);
  matrix.rows.positions = backend_allocate(backend, count + 1, sizeof(uint32_t));
  matrix.rows.starts = backend_allocate(backend, count + 1, sizeof(uint32_t));
  matrix.rows.cells = backend_allocate(backend, 2 * count, sizeof(SparseCell));
  matrix.columns.positions = backend_allocate(backend, matrix.columns.blocks + 1, sizeof(uint32_t));
  const StoredPass pass = {
      .rows = self->rows, .layout = scene->layout, .blocks = scene->blocks, .matrix = matrix};
  describe_stored_rows(backend, count + 1, &pass);
  describe_stored_columns(backend, matrix.columns.blocks + 1, &pass);
  self->E.blocks = block_view_create(backend, &matrix, 0, points);
  self->F.blocks = block_view_create(backend, &matrix, points, matrix.columns.blocks);
  backend_release(backend, matrix.rows.starts);
  backend_release(backend, matrix.rows.cells);
  backend_release(backend, matrix.columns.positions);
}

static void create_vectors(Stored *self, bool eliminates) {
  const Scene *scene = self->scene;
  Backend *backend = scene->backend;
  const size_t real = backend_real_bytes(backend);
  StoredRows *rows = &self->rows;
  rows->residuals = backend_allocate(backend, rows->count, 2 * real);
  rows->row_vector = backend_zeros(backend, rows->count, 2 * real);
  if (eliminates) rows->row_weights = backend_allocate(backend, rows->count, 4 * real);
  if (rows->values.is_bf16) {
    self->rounded_points = backend_allocate(backend, scene->layout.points, POINT_RECORD * real);
    self->rounded_factors = backend_allocate(backend, scene->layout.points, FACTOR_RECORD * real);
  }
  rows->point_vector = backend_zeros(backend, self->E.blocks.columns.size, real);
  rows->view_vector = backend_zeros(backend, self->F.blocks.columns.size, real);
  rows->view_gradient = backend_zeros(backend, self->F.blocks.columns.size, real);

  const Blocks *blocks = &scene->blocks;
  const int size = block_sum_size(blocks->width);
  uint32_t *own_partial = backend_allocate(backend, blocks->views + 1, sizeof *own_partial);
  count_up(backend, blocks->views + 1, &(CountUp){own_partial});
  self->sums = (ViewSums){.blocks = *blocks,
                          .view_partials = own_partial,
                          .partials = backend_zeros(backend, blocks->views, size * real),
                          .sums = backend_allocate(backend, blocks->count, size * sizeof(double))};
}

static void convert(StoredPart *part, Backend *backend) {
  part->csr = csr_create(backend, &part->blocks, 0);
  part->transpose = csr_create(backend, &part->blocks, CSR_TRANSPOSE);
}

void *stored_create(Scene *scene, const Settings *settings, Phases *phases) {
  Backend *backend = scene->backend;
  Stored *self = backend_host(backend, 1, sizeof *self);
  if (!self) return NULL;
  *self = (Stored){.scene = scene,
                   .phases = phases,
                   .uses_csr = settings->jacobian == JACOBIAN_CSR,
                   .rows = {.count = scene->layout.observations,
                            .values.is_bf16 = settings->precision == PRECISION_BF16}};
  StoredRows *rows = &self->rows;
  const size_t value_bytes = sparse_value_bytes(backend, rows->values.is_bf16);
  backend_require(backend, stored_bytes(self, value_bytes));
  order_rows(rows, backend, &scene->layout);
  rows->values.data =
      backend_allocate(backend, stored_f_at(rows, rows->count, scene->blocks.width), value_bytes);
  create_views(self);
  create_vectors(self, settings->linear_solver != SOLVER_CGNR);
  if (self->uses_csr) {
    convert(&self->E, backend);
    convert(&self->F, backend);
  }
  return self;
}
