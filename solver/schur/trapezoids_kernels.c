#include "backend/kernel.h"
#include "schur/trapezoids.h"

KERNEL(count_cells, ITEMS) {
  const int64_t size = segment_size(args, index);
  args->first_cells[index] = cells_above(size, size < args->height_cap ? size : args->height_cap);
}
