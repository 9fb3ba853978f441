#include "backend/kernel.h"
#include "preconditioners/clustered/clustered.h"

KERNEL(fill_clusters, ITEMS) {
  const BlockMatrix *matrix = &args->matrix;
  const InverseFactor *factor = &args->factor;
  const int width = matrix->width;
  const int area = width * width;
  const int64_t block = index / area;
  const int i = (int)(index % area) / width;
  const int j = (int)(index % area) % width;
  const int32_t row = matrix->rows[block];
  const int32_t column = matrix->columns[block];
  if (row != column) {
    const double share = args->groups[row] == args->groups[column] ? 1 : args->coupling;
    set_coupling(factor, row, column, i, j, share * block_entry(matrix, block, i, j));
  } else if (j <= i) {
    const double *triangles = row < args->views ? matrix->diagonal : args->blocks;
    double entry = triangles[(int64_t)row * triangle_size(width) + lower_at(i, j)];
    if (i == j) {
      /* No true pivot is below the damping. */
      const int64_t unknown = (int64_t)row * width + i;
      entry = fabs(entry) * (1 + args->shift) + args->damping[unknown];
      factor->floors[unknown] = 0.25 * args->damping[unknown];
    }
    set_coupling(factor, row, row, i, j, entry);
  }
}
