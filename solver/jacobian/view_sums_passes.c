#include "backend/kernel.h"
#include "jacobian/view_sums.h"

KERNEL(add_runs, ITEMS) {
  const int64_t view = index / args->size;
  const Real *partials = (const Real *)args->partials + index % args->size;
  const int64_t end = args->view_partials[view + 1];
  double sum = 0;
  for (int64_t run = args->view_partials[view]; run < end; run++) sum += partials[run * args->size];
  args->sums[index] = args->is_final ? scaled(args->blocks.scale[index], sum) : sum;
}

/* One team may have all views to add, and must not wait for each in turn. */
KERNEL(add_shared_views, TEAMS) {
  enum { IN_FLIGHT = LANES / 2 };
  const int32_t *starts = args->blocks.shared_starts + index / args->size;
  const double *sums = args->sums + index % args->size;
  const int64_t end = starts[1];
  const Indices lanes = lane_numbers();
  Doubles own = splat64(0);
  EACH_LANE (lane)
    for (int64_t first = (int64_t)starts[0] + LANE(lanes, lane); first < end;
         first += (int64_t)IN_FLIGHT * LANES) {
      double values[IN_FLIGHT];
      UNROLLED (i, IN_FLIGHT) {
        const int64_t view = first + (int64_t)i * LANES;
        values[i] = view < end ? sums[view * args->size] : 0;
      }
      UNROLLED (i, IN_FLIGHT) LANE(own, lane) += values[i];
    }
  const double sum = team_sum64(own);
  if (is_first_lane()) args->sums[args->blocks.views * args->size + index] = sum;
}

/* The block's map, or NULL where that entry is its own step. */
DEVICE const double *map_column(const Blocks *blocks, int64_t block, int entry) {
  if (!blocks->maps || block >= blocks->views || entry >= POSE_SIZE) return NULL;
  return blocks->maps + block * POSE_SIZE * POSE_SIZE + entry;
}

/* An entry of M'v, before scaling. */
DEVICE double mapped_entry(const Blocks *blocks, int64_t block, const double *v, int entry) {
  const double *column = map_column(blocks, block, entry);
  if (!column) return v[entry];
  double sum = 0;
  for (int64_t i = 0; i < POSE_SIZE; i++) sum += column[i * POSE_SIZE] * v[i];
  return sum;
}

KERNEL(map_vector, ITEMS) {
  const int64_t block = index / WIDTH;
  args->vector[index] =
      scaled(args->blocks.scale[index],
             mapped_entry(&args->blocks, block, args->sums + block * WIDTH, (int)(index % WIDTH)));
}

/* One row of M'A M, and that entry of each vector. */
KERNEL(map_blocks, ITEMS) {
  const Blocks *blocks = &args->blocks;
  const int64_t block = index / WIDTH;
  const int row = (int)(index % WIDTH);
  const double *sums = args->sums + block * args->size;
  const double *scale = blocks->scale + block * WIDTH;
  const double *column = map_column(blocks, block, row);
  double half[WIDTH];
  UNROLLED (j, WIDTH) {
    half[j] = column ? 0 : symmetric_entry(sums, row, j);
    for (int i = 0; column && i < POSE_SIZE; i++)
      half[j] += column[(int64_t)i * POSE_SIZE] * symmetric_entry(sums, i, j);
  }
  const BlockSums *out = &args->out;
  double diagonal = scaled(scale[row] * scale[row], sums[AT_DIAGONAL + row]);
  UNROLLED (j, WIDTH) {
    if (j > row) continue;
    const double entry = scaled(scale[row] * scale[j], mapped_entry(blocks, block, half, j));
    if (out->blocks) out->blocks[block * TRIANGLE + lower_at(row, j)] = entry;
    if (j == row && args->diagonal_from_block) diagonal = entry;
  }
  if (out->diagonal) out->diagonal[index] = diagonal;
  if (out->rhs)
    out->rhs[index] = scaled(scale[row], mapped_entry(blocks, block, sums + AT_RHS, row));
  if (out->gradient)
    out->gradient[index] = scaled(scale[row], mapped_entry(blocks, block, sums + AT_GRADIENT, row));
}
