/* Building a view's lists of cells, by row and by column. */
#include "layout/indexing.h"
#include "scene/blocks.h"
#include "sparse/block_view_kernels.h"

static void find_columns(Backend *backend, ViewBuild *build) {
  SparseLines *columns = &build->view.columns;
  columns->positions = backend_allocate(backend, columns->blocks + 1, sizeof(uint32_t));
  build->thickest = backend_allocate(backend, 1, sizeof *build->thickest);
  shift_view_columns(backend, columns->blocks + 1, build);
  if (backend_failed(backend)) return;
  uint32_t size = 0;
  backend_download(backend, &size, columns->positions + columns->blocks, sizeof size);
  backend_download(backend, &columns->thickest, build->thickest, sizeof columns->thickest);
  backend_release(backend, build->thickest);
  columns->size = size;
}

static void list_cells(Backend *backend, ViewBuild *build) {
  BlockView *view = &build->view;
  view->rows.starts = backend_allocate(backend, view->rows.blocks + 1, sizeof(uint32_t));
  count_view_cells(backend, view->rows.blocks, build);
  view->cells = backend_scan(backend, view->rows.starts, view->rows.blocks, sizeof(uint32_t));
  view->rows.cells = backend_allocate(backend, view->cells, sizeof(SparseCell));
  build->cell_blocks = backend_allocate(backend, view->cells, sizeof(uint32_t));
  build->cell_rows = backend_allocate(backend, view->cells, sizeof(uint32_t));
  select_view_cells(backend, view->rows.blocks, build);

  const int64_t blocks = view->columns.blocks;
  build->by_column = sort_indices(backend, &build->cell_blocks, view->cells, bits_for(blocks));
  view->columns.starts = group_starts(backend, build->cell_blocks, view->cells, 0, blocks);
  backend_release(backend, build->cell_blocks);
  view->columns.cells = backend_allocate(backend, view->cells, sizeof(SparseCell));
  turn_view_cells(backend, view->cells, build);
  backend_release(backend, build->by_column);
  backend_release(backend, build->cell_rows);
}

static void cut_into_segments(Backend *backend, ViewBuild *build) {
  BlockView *view = &build->view;
  const int64_t blocks = view->columns.blocks;
  view->first_segments = backend_allocate(backend, blocks + 1, sizeof(uint32_t));
  count_view_segments(backend, blocks, build);
  view->segments = backend_scan(backend, view->first_segments, blocks, sizeof(uint32_t));
  view->segment_starts = backend_allocate(backend, view->segments + 1, sizeof(uint32_t));
  cut_view_segments(backend, blocks, build);
  view->segment_sums = backend_allocate(
      backend, view->segments, triangle_size(view->columns.thickest) * backend_real_bytes(backend));
}

BlockView block_view_create(Backend *backend, const BlockSparse *matrix, int64_t first,
                            int64_t end) {
  ViewBuild build = {
      .matrix = *matrix,
      .view = {.rows = matrix->rows, .columns.blocks = end - first, .values = matrix->values},
      .first_block = first};
  find_columns(backend, &build);
  list_cells(backend, &build);
  cut_into_segments(backend, &build);
  return build.view;
}
