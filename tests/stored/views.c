/* Block views and their CSR forms against dense matrices. The values are small whole numbers, so
 * every product is exact in every precision. */
#include "scene/blocks.h"
#include "sparse/csr.h"
#include "support/dense.h"
#include "support/scenes.h"
#include "support/testing.h"

#include <string.h>

enum { MOST_ROWS = 80, MOST_COLUMNS = 12, MOST_CELLS = MOST_ROWS * MOST_COLUMNS };
enum { E_PART, F_PART, WHOLE };
enum { FP64, FP32, BF16, PRECISIONS };

typedef struct Shape {
  int rows, e_blocks, f_blocks;
  double e_share, f_share; /* of the cells that exist */
  bool has_one_f_cell;     /* in each row at most, which gives F the layout of CSR */
  int e_width, f_width;    /* 0 for 1 to 4 */
} Shape;

typedef struct Sample {
  Backend backend;
  BlockSparse matrix;
  uint64_t random;
  int64_t value_count;
  uint32_t rows[MOST_ROWS + 1], columns[MOST_COLUMNS + 1], starts[MOST_ROWS + 1];
  SparseCell cells[MOST_CELLS];
} Sample;

static int device = -1;

static int draw(Sample *sample, int lowest, int highest) {
  return lowest + (int)(test_uniform(&sample->random) * (highest - lowest + 1));
}

static void upload_numbers(Backend *backend, SparseValues to, const double *from, int64_t count) {
  const size_t size = sparse_value_bytes(backend, to.is_bf16);
  char *host = backend_host(backend, count, size);
  for (int64_t i = 0; i < count; i++) {
    const float single = (float)from[i];
    const Bf16 half = to_bf16(single);
    const void *const by_size[] = {&half, &single, &from[i]};
    memcpy(host + i * size, by_size[size / 4], size);
  }
  backend_upload(backend, to.data, host, count * size);
  backend_release(backend, host);
}

static void *reals_of(Backend *backend, Matrix from) {
  const int64_t count = from.rows * from.columns;
  const SparseValues to = {backend_allocate(backend, count, backend_real_bytes(backend)), false};
  upload_numbers(backend, to, from.values, count);
  return to.data;
}

static Matrix column_of(Backend *backend, const void *reals, int64_t count) {
  if (backend->variant & VARIANT_FP64) return downloaded(backend, reals, count);
  const Matrix column = zero_matrix(count, 1);
  float *host = backend_host(backend, count, sizeof *host);
  backend_download(backend, host, reals, count * sizeof *host);
  for (int64_t i = 0; i < count && host; i++) column.values[i] = host[i];
  backend_release(backend, host);
  return column;
}

static void draw_structure(Sample *sample, Shape shape) {
  const int blocks = shape.e_blocks + shape.f_blocks;
  for (int j = 0; j < blocks; j++) {
    const int width = j < shape.e_blocks ? shape.e_width : shape.f_width;
    sample->columns[j + 1] = sample->columns[j] + (width ? width : draw(sample, 1, 4));
  }
  uint32_t count = 0;
  for (int i = 0; i < shape.rows; i++) {
    const int height = draw(sample, 1, 4);
    const int only = draw(sample, shape.e_blocks, blocks - 1);
    for (int j = 0; j < blocks; j++) {
      const bool is_e = j < shape.e_blocks;
      if (test_uniform(&sample->random) >= (is_e ? shape.e_share : shape.f_share)) continue;
      if (!is_e && shape.has_one_f_cell && j != only) continue;
      sample->cells[count++] =
          (SparseCell){0, sample->columns[j], (uint16_t)height,
                       (uint16_t)(sample->columns[j + 1] - sample->columns[j])};
    }
    sample->rows[i + 1] = sample->rows[i] + height;
    sample->starts[i + 1] = count;
  }
  for (int part = E_PART; part <= F_PART; part++)
    for (SparseCell *cell = sample->cells; cell < sample->cells + count; cell++) {
      if ((cell->position >= sample->columns[shape.e_blocks]) != part) continue;
      cell->values = sample->value_count;
      sample->value_count += (int64_t)cell->rows * cell->columns;
    }
}

static void open_sample(Sample *sample, Shape shape, int precision, uint64_t seed) {
  *sample = (Sample){.random = seed};
  Backend *backend = &sample->backend;
  backend_open(backend, device, precision == FP64 ? VARIANT_FP64 : 0, 2);
  draw_structure(sample, shape);
  const int blocks = shape.e_blocks + shape.f_blocks;
  const bool is_bf16 = precision == BF16;
  sample->matrix = (BlockSparse){
      .rows = {shape.rows, sample->rows[shape.rows], 4,
               backend_duplicate(backend, sample->rows, MOST_ROWS + 1, sizeof(uint32_t)),
               backend_duplicate(backend, sample->starts, MOST_ROWS + 1, sizeof(uint32_t)),
               backend_duplicate(backend, sample->cells, MOST_CELLS, sizeof(SparseCell))},
      .columns = {.blocks = blocks,
                  .size = sample->columns[blocks],
                  .positions = backend_duplicate(backend, sample->columns, MOST_COLUMNS + 1,
                                                 sizeof(uint32_t))},
      .values = {backend_zeros(backend, sample->value_count, sparse_value_bytes(backend, is_bf16)),
                 is_bf16}};
}

/* Gives the matrix new values, and returns its column blocks from `first` to before `end`. */
static Matrix draw_values(Sample *sample, int first, int end) {
  const Matrix values = zero_matrix(sample->value_count, 1);
  for (int64_t i = 0; i < values.rows; i++) values.values[i] = draw(sample, -100, 100);
  upload_numbers(&sample->backend, sample->matrix.values, values.values, values.rows);
  const Matrix dense =
      zero_matrix(sample->matrix.rows.size, sample->columns[end] - sample->columns[first]);
  for (int block = 0; block < sample->matrix.rows.blocks; block++)
    for (uint32_t k = sample->starts[block]; k < sample->starts[block + 1]; k++) {
      const SparseCell cell = sample->cells[k];
      const int64_t column = (int64_t)cell.position - sample->columns[first];
      for (int i = 0; column >= 0 && column < dense.columns && i < cell.rows * cell.columns; i++)
        ENTRY(dense, sample->rows[block] + i / cell.columns, column + i % cell.columns) =
            values.values[cell.values + i];
    }
  return dense;
}

static void assert_sound(const Backend *backend) {
  if (backend_failed(backend)) fail_msg("%s", backend->failure.message);
}

/* One way to multiply: by `csr` if it is set. */
typedef struct Multiplier {
  const char *name;
  const BlockView *view;
  bool is_transpose;
  const Csr *csr;
} Multiplier;

static void multiply(Backend *backend, Multiplier by, SparseProduct product) {
  if (by.csr)
    csr_multiply(backend, by.csr, product);
  else if (by.is_transpose)
    block_view_multiply_transposed(backend, by.view, product);
  else
    block_view_multiply(backend, by.view, product);
}

/* With every unit vector, y = A x over an old y, and y += A x. All are queued at once. */
static void check_products(Backend *backend, Multiplier by, Matrix expected) {
  const int64_t x_stride = expected.columns / 16 * 16 + 16;
  const int64_t y_stride = expected.rows / 16 * 16 + 16;
  const Matrix units = zero_matrix(expected.columns, x_stride);
  const Matrix old = zero_matrix(expected.columns, y_stride);
  for (int64_t j = 0; j < expected.columns; j++) ENTRY(units, j, j) = 1;
  for (int64_t i = 0; i < old.rows * old.columns; i++) old.values[i] = 7;
  const size_t real = backend_real_bytes(backend);
  const char *x = reals_of(backend, units);
  char *y = reals_of(backend, old);
  for (int64_t j = 0; j < 2 * expected.columns; j++)
    multiply(backend, by,
             (SparseProduct){x + j / 2 * x_stride * real, y + j / 2 * y_stride * real, j % 2});
  const Matrix actual = column_of(backend, y, old.rows * old.columns);
  assert_sound(backend);
  for (int64_t j = 0; j < expected.columns; j++)
    for (int64_t i = 0; i < y_stride; i++) {
      const double wanted = i < expected.rows ? 2 * ENTRY(expected, i, j) : 7;
      if (actual.values[j * y_stride + i] != wanted)
        fail_msg("%s: entry (%d, %d) is %g, not %g", by.name, (int)i, (int)j,
                 actual.values[j * y_stride + i], wanted);
    }
}

static void check_diagonal(Sample *sample, const BlockView *view, int first, Matrix dense,
                           bool is_weighted) {
  enum { STRIDE = 50 };
  Backend *backend = &sample->backend;
  const Matrix W = identity_matrix(dense.rows);
  const Matrix weights = zero_matrix(dense.rows, view->rows.thickest);
  for (int block = 0; block < view->rows.blocks && is_weighted; block++)
    for (uint32_t top = sample->rows[block], i = top; i < sample->rows[block + 1]; i++)
      for (uint32_t j = top; j <= i; j++)
        ENTRY(W, i, j) = ENTRY(W, j, i) = ENTRY(weights, i, j - top) = ENTRY(weights, j, i - top) =
            draw(sample, -2, 2);
  const int64_t count = view->columns.blocks * STRIDE;
  void *triangles = reals_of(backend, zero_matrix(count, 1));
  block_view_diagonal(backend, view, is_weighted ? reals_of(backend, weights) : NULL, triangles,
                      STRIDE);
  const Matrix actual = column_of(backend, triangles, count);
  const Matrix expected = times(times(transposed(dense), W), dense);
  assert_sound(backend);
  for (int64_t block = 0; block < view->columns.blocks; block++) {
    const uint32_t *columns = sample->columns + first + block;
    const int64_t corner = columns[0] - sample->columns[first];
    for (int i = 0; i < (int)(columns[1] - columns[0]); i++)
      for (int j = 0; j <= i; j++)
        assert_near(actual.values[block * STRIDE + lower_at(i, j)],
                    ENTRY(expected, corner + i, corner + j), 0);
  }
}

static void check_part(Sample *sample, Shape shape, int part, int flags) {
  Backend *backend = &sample->backend;
  const int first = part == F_PART ? shape.e_blocks : 0;
  const int end = shape.e_blocks + (part == E_PART ? 0 : shape.f_blocks);
  const BlockView view = block_view_create(backend, &sample->matrix, first, end);
  const Csr csr = csr_create(backend, &view, flags);
  const Csr transpose = csr_create(backend, &view, flags | CSR_TRANSPOSE);
  assert_sound(backend);
  assert_int_equal(csr.is_wide, flags == CSR_WIDE);
  if (part == F_PART && shape.has_one_f_cell) assert_null(csr.places);
  for (int round = 0; round < 2; round++) {
    const Matrix dense = draw_values(sample, first, end);
    csr_refresh(backend, &csr);
    csr_refresh(backend, &transpose);
    check_products(backend, (Multiplier){"CSR", .csr = &csr}, dense);
    check_products(backend, (Multiplier){"CSR transpose", .csr = &transpose}, transposed(dense));
    check_diagonal(sample, &view, first, dense, round);
    if (!round) continue;
    check_products(backend, (Multiplier){"blocks", .view = &view}, dense);
    check_products(backend, (Multiplier){"blocks transposed", &view, true, NULL},
                   transposed(dense));
  }
}

static void check_shape(void **state) {
  static Sample sample;
  for (int seed = 0; seed < 2 * PRECISIONS; seed++) {
    open_sample(&sample, *(const Shape *)*state, seed % PRECISIONS, seed);
    for (int part = E_PART; part <= WHOLE; part++)
      check_part(&sample, *(const Shape *)*state, part, seed < PRECISIONS ? 0 : CSR_WIDE);
    backend_close(&sample.backend);
    free_matrices();
  }
}

/* Every cell is the same block, which lies past the first 2^31 values. */
static BlockView repeated_block(Backend *backend, int rows, int columns, Matrix block) {
  const int64_t at = (1LL << 31) + 5;
  const int side = (int)block.rows;
  const int most = rows > columns ? rows : columns;
  const int64_t count = (int64_t)rows * columns;
  uint32_t *positions = backend_host(backend, most + 1, sizeof *positions);
  uint32_t *starts = backend_host(backend, most + 1, sizeof *starts);
  SparseCell *cells = backend_host(backend, count, sizeof *cells);
  for (int i = 0; i <= most; i++) {
    positions[i] = i * side;
    starts[i] = i * columns;
  }
  for (int64_t k = 0; k < count; k++)
    cells[k] = (SparseCell){at, positions[k % columns], (uint16_t)side, (uint16_t)side};
  BlockSparse matrix = {
      .rows = {rows, (int64_t)rows * side, side,
               backend_duplicate(backend, positions, most + 1, sizeof *positions),
               backend_duplicate(backend, starts, most + 1, sizeof *starts),
               backend_duplicate(backend, cells, count, sizeof *cells)},
      .values = {backend_allocate(backend, at + block.rows * side, sizeof(float)), false}};
  matrix.columns = (SparseLines){.blocks = columns, .positions = matrix.rows.positions};
  if (!backend_failed(backend))
    upload_numbers(backend, (SparseValues){(float *)matrix.values.data + at, false}, block.values,
                   block.rows * side);
  return block_view_create(backend, &matrix, 0, columns);
}

static void check_row_sums(Backend *backend, Multiplier by, int rows, int columns, Matrix block) {
  const Matrix ones = zero_matrix(columns * block.rows, 1);
  for (int64_t i = 0; i < ones.rows; i++) ones.values[i] = 1;
  void *y = reals_of(backend, zero_matrix(rows * block.rows, 1));
  multiply(backend, by, (SparseProduct){reals_of(backend, ones), y, false});
  const Matrix actual = column_of(backend, y, rows * block.rows);
  const Matrix sums = times(block, (Matrix){block.rows, 1, ones.values});
  assert_sound(backend);
  for (int64_t i = 0; i < actual.rows; i++)
    assert_near(actual.values[i], columns * sums.values[i % block.rows], 0);
}

/* Of the values only one page is touched. A GPU with 40 GB free also gets 2^31 + 2^22 non-zeros. */
static void indices_are_right_past_two_to_the_31(void **state) {
  (void)state;
  Backend backend;
  backend_open(&backend, device, 0, 2);
  const bool is_huge = device >= 0 && backend.operations->available(&backend) > 40000000000;
  const int rows = is_huge ? 2052 : 3;
  const int columns = is_huge ? 1024 : 2;
  const Matrix block = zero_matrix(32, 32);
  uint64_t random = 1;
  for (int i = 0; i < 32 * 32; i++) block.values[i] = (int)(8 * test_uniform(&random));
  const BlockView view = repeated_block(&backend, rows, columns, block);
  const bool has_room = backend.failure.status != SHEAF_OUT_OF_MEMORY;
  for (int turn = 0; turn < 2 && has_room; turn++) {
    const Csr csr = csr_create(&backend, &view, turn ? CSR_TRANSPOSE : 0);
    csr_refresh(&backend, &csr);
    assert_sound(&backend);
    assert_int_equal(csr.non_zeros, 32LL * 32 * rows * columns);
    assert_int_equal(csr.is_wide, is_huge);
    const Multiplier ways[] = {{"blocks", &view, turn, NULL}, {"CSR", .csr = &csr}};
    for (int way = 0; way < 2; way++)
      check_row_sums(&backend, ways[way], turn ? columns : rows, turn ? rows : columns,
                     turn ? transposed(block) : block);
    backend_release(&backend, csr.indices);
    backend_release(&backend, csr.values.data);
  }
  backend_close(&backend);
  free_matrices();
  if (!has_room) skip();
}

#define SHAPE_TEST(title, ...)                                                                     \
  {                                                                                                \
    .name = (title), .test_func = check_shape, .initial_state = &(Shape) { __VA_ARGS__ }           \
  }

int main(int argc, char **argv) {
  if (!use_backend(argc, argv)) return EXIT_SKIPPED;
  if (uses_gpu()) device = 0;
  const struct CMUnitTest tests[] = {
      SHAPE_TEST("mixed blocks, and rows that lack E or F", 14, 6, 5, .e_share = 0.2,
                 .f_share = 0.25),
      SHAPE_TEST("an F with the layout of CSR", 12, 4, 5, 0.3, 0.8, .has_one_f_cell = true),
      SHAPE_TEST("no cell in E", 6, 3, 3, .f_share = 0.5),
      SHAPE_TEST("no cell in F", 6, 3, 3, .e_share = 0.5),
      SHAPE_TEST("no column in E", 6, 0, 3, .f_share = 0.5),
      SHAPE_TEST("no non-zeros", .rows = 5, .e_blocks = 2, .f_blocks = 2),
      SHAPE_TEST("no rows", .rows = 0, .e_blocks = 2, .f_blocks = 2),
      SHAPE_TEST("long columns, as wide as points and views", 40, 3, 2, 0.6, 0.9, false, 3, 9),
      cmocka_unit_test(indices_are_right_past_two_to_the_31),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
