#include "backend/kernel.h"
#include "preconditioners/factor/inverse_factor.h"
#include "support/bf16.h"

/* Where the short row of a node's strip lies that belongs to the node at `place` in its list. */
DEVICE int64_t strip_at(const Strips *strips, int width, int64_t node, int row, int64_t place) {
  const int64_t start = strips->starts[node];
  return (start * width + row * (strips->starts[node + 1] - start) + place) * width;
}

/* X is Y with each row of blocks multiplied by the inverse of its pivot's factor. */
KERNEL(store_inverse, ITEMS) {
  const int width = args->width;
  const int area = width * width;
  const int64_t block = index / area;
  const int row = (int)(index % area) / width;
  const int column = (int)(index % area) % width;
  const int64_t node = args->owners[block];
  const int64_t ancestor = args->columns.nodes[block];
  const double *pivot = args->pivots + ancestor * area + (int64_t)row * width;
  double entry = 0;
  if (ancestor == node)
    entry = pivot[column];
  else
    for (int64_t k = 0; k <= row; k++)
      entry += pivot[k] * args->blocks[block * area + (int64_t)column * width + k];
  const int64_t in_row =
      strip_at(&args->rows, width, ancestor, row, args->row_places[block]) + column;
  const int64_t in_column =
      strip_at(&args->columns, width, node, column, args->depths[ancestor]) + row;
  if (!REAL_IS_DOUBLE && args->is_bf16)
    ((Bf16 *)args->rows.values)[in_row] = ((Bf16 *)args->columns.values)[in_column] =
        to_bf16((float)entry);
  else
    ((Real *)args->rows.values)[in_row] = ((Real *)args->columns.values)[in_column] = (Real)entry;
}

KERNEL(multiply_strips, TEAMS) {
  const Strips *strips = &args->strips;
  const int width = args->width;
  const Stretches *stretches = &args->stretches;
  const int64_t number = index / width;
  const int64_t node = stretches->nodes ? stretches->nodes[number] : number;
  const int32_t *nodes = strips->nodes + strips->starts[node];
  const int64_t length = strips->starts[node + 1] - strips->starts[node];
  const int64_t begin = stretches->nodes ? (number - stretches->starts[node]) * STRETCH_BLOCKS : 0;
  const int64_t end =
      stretches->nodes && begin + STRETCH_BLOCKS < length ? begin + STRETCH_BLOCKS : length;
  const int64_t first = strip_at(strips, width, node, (int)(index % width), 0);
  const Indices lanes = lane_numbers();
  Doubles sums = splat64(0);
  EACH_LANE (lane) {
    double sum = 0;
    for (int64_t place = begin + LANE(lanes, lane); place < end; place += LANES) {
      const double *x = args->x + (int64_t)nodes[place] * width;
      const int64_t at = first + place * width;
      UNROLLED (j, WIDTH + 1)
        if (j < WIDTH || width > WIDTH)
          sum += x[j] * (!REAL_IS_DOUBLE && args->is_bf16
                             ? from_bf16(((const Bf16 *)strips->values)[at + j])
                             : ((const Real *)strips->values)[at + j]);
    }
    LANE(sums, lane) = sum;
  }
  const double total = team_sum64(sums);
  if (is_first_lane()) (stretches->nodes ? stretches->sums : args->y)[index] = total;
}

KERNEL(add_stretches, ITEMS) {
  const int32_t *starts = args->stretches.starts + index / args->width;
  const double *sums = args->stretches.sums + index % args->width;
  double sum = 0;
  for (int64_t stretch = starts[0]; stretch < starts[1]; stretch++)
    sum += sums[stretch * args->width];
  args->y[index] = sum;
}
