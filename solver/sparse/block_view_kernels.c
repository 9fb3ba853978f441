#include "sparse/block_view_kernels.h"
#include "backend/kernel.h"

enum { CELLS_IN_SEGMENT = 16 };

SUMMING_KERNEL(shift_view_columns, ITEMS) {
  const uint32_t *positions = args->matrix.columns.positions + args->first_block;
  args->view.columns.positions[index] = positions[index] - positions[0];
  if (index)
    totals->peak[0] = fmax(totals->peak[0], (double)(positions[index] - positions[index - 1]));
}

FINISH(shift_view_columns) { *args->thickest = (int32_t)totals->peak[0]; }

/* Positions before the view wrap round, and so lie past its size as those after it do. */
DEVICE uint32_t position_in_view(const ViewBuild *args, SparseCell cell) {
  return cell.position - args->matrix.columns.positions[args->first_block];
}

KERNEL(count_view_cells, ITEMS) {
  const SparseLines *rows = &args->matrix.rows;
  uint32_t count = 0;
  for (int64_t k = rows->starts[index]; k < rows->starts[index + 1]; k++)
    count += position_in_view(args, rows->cells[k]) < args->view.columns.size;
  args->view.rows.starts[index] = count;
}

DEVICE uint32_t line_block_at(const SparseLines *lines, uint32_t position) {
  int64_t low = 0;
  int64_t high = lines->blocks;
  while (high - low > 1) {
    const int64_t middle = (low + high) / 2;
    if (lines->positions[middle] <= position)
      low = middle;
    else
      high = middle;
  }
  return (uint32_t)low;
}

KERNEL(select_view_cells, ITEMS) {
  const SparseLines *rows = &args->matrix.rows;
  int64_t next = args->view.rows.starts[index];
  for (int64_t k = rows->starts[index]; k < rows->starts[index + 1]; k++) {
    SparseCell cell = rows->cells[k];
    cell.position = position_in_view(args, cell);
    if (cell.position >= args->view.columns.size) continue;
    args->view.rows.cells[next] = cell;
    args->cell_blocks[next] = line_block_at(&args->view.columns, cell.position);
    args->cell_rows[next++] = rows->positions[index];
  }
}

KERNEL(turn_view_cells, ITEMS) {
  SparseCell cell = args->view.rows.cells[args->by_column[index]];
  cell.position = args->cell_rows[args->by_column[index]];
  args->view.columns.cells[index] = cell;
}

KERNEL(count_view_segments, ITEMS) {
  const uint32_t *starts = args->view.columns.starts;
  const int64_t cells = starts[index + 1] - starts[index];
  args->view.first_segments[index] = (uint32_t)((cells + CELLS_IN_SEGMENT - 1) / CELLS_IN_SEGMENT);
}

KERNEL(cut_view_segments, ITEMS) {
  const BlockView *view = &args->view;
  int64_t segment = view->first_segments[index];
  for (int64_t k = view->columns.starts[index]; k < view->columns.starts[index + 1];
       k += CELLS_IN_SEGMENT)
    view->segment_starts[segment++] = (uint32_t)k;
  if (index == 0) view->segment_starts[view->segments] = (uint32_t)view->cells;
}
