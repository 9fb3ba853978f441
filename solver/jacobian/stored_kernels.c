#include "backend/kernel.h"
#include "jacobian/stored.h"

KERNEL(describe_stored_rows, ITEMS) {
  const SparseLines *lines = &args->matrix.rows;
  lines->positions[index] = lines->starts[index] = (uint32_t)(2 * index);
  if (index == args->rows.count) return;
  const Layout *layout = &args->layout;
  const int width = args->blocks.width;
  const int64_t view = layout->slot_views[layout->entry_slots[args->rows.entries[index]]];
  const SparseCell by_point = {stored_e_at(index), 3 * args->rows.points[index], 2, 3};
  const SparseCell by_view = {stored_f_at(&args->rows, index, width),
                              (uint32_t)(3 * layout->points + view * width), 2, (uint16_t)width};
  lines->cells[2 * index] = by_point;
  lines->cells[2 * index + 1] = by_view;
}

KERNEL(describe_stored_columns, ITEMS) {
  const int64_t points = index < args->layout.points ? index : args->layout.points;
  args->matrix.columns.positions[index] =
      (uint32_t)(3 * points + (index - points) * args->blocks.width);
}
