#include "schur/block_cholesky_kernels.h"
#include "backend/kernel.h"
#include "scene/blocks.h"

KERNEL(pack_block_row, ITEMS) {
  const BlockMatrix *matrix = &args->matrix;
  const int width = matrix->width;
  const int64_t block = index / width;
  const int i = (int)(index - block * width);
  const int64_t a = matrix->rows[block];
  const int64_t b = matrix->columns[block];
  const int64_t row = args->places[a * width + i];
  if (row < 0) return;
  int64_t next = args->row_starts ? args->row_starts[row] + args->block_offsets[block] : 0;
  for (int j = 0; j < (a == b ? i + 1 : width); j++) {
    const int64_t column = args->places[b * width + j];
    if (column < 0) continue;
    double entry = a == b ? matrix->diagonal[a * triangle_size(width) + lower_at(i, j)]
                          : block_entry(matrix, block, i, j);
    if (row == column) entry += args->shift * fabs(entry) + args->damping[a * width + i];
    const int64_t at = args->row_starts ? next++ : row + column * args->order;
    if (args->is_double)
      ((double *)args->values)[at] = entry;
    else
      ((float *)args->values)[at] = (float)entry;
  }
}

KERNEL(pack_vector, ITEMS) {
  if (args->places[index] >= 0) args->packed[args->places[index]] = args->b[index];
}

KERNEL(unpack_vector, ITEMS) {
  args->x[index] = args->places[index] >= 0 ? args->packed[args->places[index]] : args->b[index];
}
