/* Cells as wide as a point or a view have unrolled loops; others go a column at a time. */
#include "backend/kernel.h"

#include "scene/blocks.h"
#include "sparse/block_products.h"

DEVICE Real cell_row_times(SparseValues values, int64_t at, const Real *x, int count) {
  Real row[WIDTH];
  Real sum = 0;
  load_sparse_values(values, at, count, row);
  UNROLLED (j, count) sum += row[j] * x[j];
  return sum;
}

KERNEL(multiply_row_blocks, ITEMS) {
  const SparseLines *rows = &args->view.rows;
  const SparseValues values = args->view.values;
  const int64_t block = args->spread > 1 ? index / args->spread : index;
  const int64_t first = rows->positions[block];
  const int64_t height = rows->positions[block + 1] - first;
  for (int64_t i = index - block * args->spread; i < height; i += args->spread) {
    Real sum = 0;
    for (int64_t k = rows->starts[block]; k < rows->starts[block + 1]; k++) {
      const SparseCell cell = rows->cells[k];
      const int64_t at = cell.values + i * cell.columns;
      const Real *x = (const Real *)args->product.x + cell.position;
      if (cell.columns == WIDTH)
        sum += cell_row_times(values, at, x, WIDTH);
      else if (cell.columns == 3)
        sum += cell_row_times(values, at, x, 3);
      else
        for (int j = 0; j < cell.columns; j++) sum += sparse_value(values, at + j) * x[j];
    }
    store_product_entry(&args->product, first + i, sum);
  }
}

/* Entry `row` of W times the cell's column. */
DEVICE Real weighted_cell_entry(const BlockViewProduct *args, SparseCell cell, int64_t row,
                                int column) {
  const SparseValues values = args->view.values;
  if (!args->weights) return sparse_value(values, cell.values + row * cell.columns + column);
  const Real *weights =
      (const Real *)args->weights + (cell.position + row) * args->view.rows.thickest;
  Real sum = 0;
  for (int64_t i = 0; i < cell.rows; i++)
    sum += weights[i] * sparse_value(values, cell.values + i * cell.columns + column);
  return sum;
}

enum { TIMES_X = -1 };

/* The segment's part of A'v, for a constant `count` of columns from `first`. The vector v is x, or
 * W times the column `times` of A. */
DEVICE void sum_over_segment(const BlockViewProduct *args, int64_t segment, int times, int first,
                             int count, Real *sums) {
  const BlockView *view = &args->view;
  const int64_t end = view->segment_starts[segment + 1];
  UNROLLED (j, count) sums[j] = 0;
  for (int64_t k = view->segment_starts[segment]; k < end; k++) {
    const SparseCell cell = view->columns.cells[k];
    for (int64_t i = 0; i < cell.rows; i++) {
      const Real factor = times == TIMES_X ? ((const Real *)args->product.x)[cell.position + i]
                                           : weighted_cell_entry(args, cell, i, times);
      Real row[WIDTH];
      load_sparse_values(view->values, cell.values + i * cell.columns + first, count, row);
      UNROLLED (j, count) sums[j] += row[j] * factor;
    }
  }
}

DEVICE int segment_width(const BlockView *view, int64_t segment) {
  return view->columns.cells[view->segment_starts[segment]].columns;
}

KERNEL(multiply_segments, ITEMS) {
  const int64_t segment = args->spread > 1 ? index / args->spread : index;
  const int width = segment_width(&args->view, segment);
  Real *out = (Real *)args->view.segment_sums + segment * args->sum_size;
  Real sums[WIDTH];
  if (args->spread == 1 && width == WIDTH) {
    sum_over_segment(args, segment, TIMES_X, 0, WIDTH, sums);
    UNROLLED (j, WIDTH) out[j] = sums[j];
  } else if (args->spread == 1 && width == 3) {
    sum_over_segment(args, segment, TIMES_X, 0, 3, sums);
    UNROLLED (j, 3) out[j] = sums[j];
  } else {
    for (int j = (int)(index - segment * args->spread); j < width; j += args->spread) {
      sum_over_segment(args, segment, TIMES_X, j, 1, sums);
      out[j] = sums[0];
    }
  }
}

KERNEL(square_segments, HEAVY_ITEMS) {
  const int64_t segment = index / args->spread;
  const int width = segment_width(&args->view, segment);
  for (int i = (int)(index % args->spread); i < width; i += args->spread) {
    Real *out = (Real *)args->view.segment_sums + segment * args->sum_size + lower_at(i, 0);
    Real sums[WIDTH];
    if (width == WIDTH) {
      sum_over_segment(args, segment, i, 0, WIDTH, sums);
      UNROLLED (j, WIDTH)
        if (j <= i) out[j] = sums[j];
    } else {
      for (int j = 0; j <= i; j++) {
        sum_over_segment(args, segment, i, j, 1, sums);
        out[j] = sums[0];
      }
    }
  }
}

KERNEL(add_up_segments, ITEMS) {
  const BlockView *view = &args->view;
  const int64_t block = index / args->sum_size;
  const int entry = (int)(index % args->sum_size);
  const int64_t position = view->columns.positions[block];
  const int width = (int)(view->columns.positions[block + 1] - position);
  if (entry >= (args->triangle_stride ? triangle_size(width) : width)) return;
  const Real *sums = (const Real *)view->segment_sums + entry;
  const int64_t end = view->first_segments[block + 1];
  double sum = 0;
  for (int64_t k = view->first_segments[block]; k < end; k++) sum += sums[k * args->sum_size];
  const int64_t first = args->triangle_stride ? block * args->triangle_stride : position;
  store_product_entry(&args->product, first + entry, (Real)sum);
}
