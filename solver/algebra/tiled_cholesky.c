#include "algebra/tiled_cholesky.h"

#include "algebra/lapack.h"

/* OpenBLAS has buffers for a limited number of callers. */
enum { MOST_THREADS = 32 };

typedef struct Tiles {
  const Lapack *lapack;
  char *matrix;
  size_t number_bytes;
  int order, size, count;
  const void *one, *minus_one;
} Tiles;

static void *tile(const Tiles *tiles, int row, int column) {
  return tiles->matrix + (row + (size_t)column * tiles->order) * tiles->size * tiles->number_bytes;
}

static int extent(const Tiles *tiles, int index) {
  return index + 1 < tiles->count ? tiles->size : tiles->order - index * tiles->size;
}

/* A(i, k) = A(i, k) L(k, k)^-T */
static void solve_tile(const Tiles *tiles, int i, int k) {
  const int rows = extent(tiles, i);
  tiles->lapack->trsm("R", "L", "T", "N", &rows, &tiles->size, tiles->one, tile(tiles, k, k),
                      &tiles->order, tile(tiles, i, k), &tiles->order, 1, 1, 1, 1);
}

/* A(i, j) -= L(i, k) L(j, k)' for all i >= j */
static void update_column(const Tiles *tiles, int j, int k) {
  const int *stride = &tiles->order;
  const int columns = extent(tiles, j);
  const int below = tiles->order - j * tiles->size - columns;
  tiles->lapack->syrk("L", "N", &columns, &tiles->size, tiles->minus_one, tile(tiles, j, k), stride,
                      tiles->one, tile(tiles, j, j), stride, 1, 1);
  if (below)
    tiles->lapack->gemm("N", "T", &below, &columns, &tiles->size, tiles->minus_one,
                        tile(tiles, j + 1, k), stride, tile(tiles, j, k), stride, tiles->one,
                        tile(tiles, j + 1, j), stride, 1, 1);
}

static void eliminate_column(const Tiles *tiles, int k, int threads) {
#pragma omp parallel num_threads(threads) if (tiles->count - k > 3)
  {
#pragma omp for schedule(dynamic)
    for (int i = k + 1; i < tiles->count; i++) solve_tile(tiles, i, k);
#pragma omp for schedule(dynamic) nowait
    for (int j = k + 1; j < tiles->count; j++) update_column(tiles, j, k);
  }
}

bool tiled_cholesky_factor(const DenseCholesky *self) {
  static const double DOUBLES[] = {1, -1};
  static const float FLOATS[] = {1, -1};
  Tiles tiles = {.lapack = lapack_enter(self->backend, self->is_double),
                 .matrix = self->matrix,
                 .number_bytes = self->is_double ? sizeof(double) : sizeof(float),
                 .order = (int)self->order,
                 .size = self->order < 4096 ? 128 : 256,
                 .one = self->is_double ? (const void *)DOUBLES : FLOATS};
  if (!tiles.lapack) return false;
  tiles.minus_one = (const char *)tiles.one + tiles.number_bytes;
  tiles.count = (tiles.order - 1) / tiles.size + 1;
  const int threads = self->backend->threads < MOST_THREADS ? self->backend->threads : MOST_THREADS;
  int info = 0;
  for (int k = 0; k < tiles.count && !info; k++) {
    const int order = extent(&tiles, k);
    tiles.lapack->potrf("L", &order, tile(&tiles, k, k), &tiles.order, &info, 1);
    if (!info) eliminate_column(&tiles, k, threads);
  }
  lapack_leave();
  return !info;
}

void tiled_cholesky_solve(const DenseCholesky *self, void *vector) {
  const Lapack *lapack = lapack_enter(self->backend, self->is_double);
  if (!lapack) return;
  const int order = (int)self->order;
  const int step = 1;
  lapack->trsv("L", "N", "N", &order, self->matrix, &order, vector, &step, 1, 1, 1);
  lapack->trsv("L", "T", "N", &order, self->matrix, &order, vector, &step, 1, 1, 1);
  lapack_leave();
}
