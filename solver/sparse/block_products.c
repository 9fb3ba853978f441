#include "sparse/block_products.h"

#include "scene/blocks.h"

/* A GPU reads a cell best with a thread for each of its lines, and a CPU with one for all. */
static int32_t spread_over(const Backend *backend, const SparseLines *lines) {
  return backend_is_device(backend) && lines->thickest ? lines->thickest : 1;
}

void block_view_multiply(Backend *backend, const BlockView *view, SparseProduct product) {
  const BlockViewProduct pass = {*view, product, .spread = spread_over(backend, &view->rows)};
  multiply_row_blocks(backend, view->rows.blocks * pass.spread, &pass);
}

void block_view_multiply_transposed(Backend *backend, const BlockView *view,
                                    SparseProduct product) {
  const BlockViewProduct pass = {*view, product, .spread = spread_over(backend, &view->columns),
                                 .sum_size = view->columns.thickest};
  multiply_segments(backend, view->segments * pass.spread, &pass);
  add_up_segments(backend, view->columns.blocks * pass.sum_size, &pass);
}

void block_view_diagonal(Backend *backend, const BlockView *view, const void *weights,
                         void *triangles, int stride) {
  const BlockViewProduct pass = {.view = *view,
                                 .product.y = triangles,
                                 .weights = weights,
                                 .spread = spread_over(backend, &view->columns),
                                 .sum_size = triangle_size(view->columns.thickest),
                                 .triangle_stride = stride};
  square_segments(backend, view->segments * pass.spread, &pass);
  add_up_segments(backend, view->columns.blocks * pass.sum_size, &pass);
}
