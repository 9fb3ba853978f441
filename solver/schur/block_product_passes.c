#include "backend/kernel.h"
#include "scene/blocks.h"
#include "schur/block_product.h"

enum { STORED_BLOCK = BLOCK_STRIDE(WIDTH), STORED_VECTOR = VECTOR_STRIDE(WIDTH) };

KERNEL(round_vector, ITEMS) {
  const int64_t block = index / WIDTH;
  const int i = (int)(index % WIDTH);
  double entry = args->roots ? 0 : args->x[index];
  for (int k = i; args->roots && k < WIDTH; k++)
    entry += args->roots[block * TRIANGLE + lower_at(k, i)] * args->x[block * WIDTH + k];
  ((Real *)args->rounded)[block * STORED_VECTOR + i] = (Real)entry;
}

/* One block in each lane. */
DEVICE void load_blocks(const BlockMatrix *matrix, Indices blocks, Reals *values) {
#if !REAL_IS_DOUBLE
  if (matrix->storage == STORAGE_BF16) {
    Reals words[STORED_BLOCK / 2];
    gather((const Real *)matrix->values, STORED_BLOCK / 2, blocks, STORED_BLOCK / 2, words);
    UNROLLED (i, STORED_BLOCK / 2) {
      Indices both;
      memcpy(&both, &words[i], sizeof both);
      const Indices halves[2] = {both << 16, both & ~0xffff};
      UNROLLED (j, 2) memcpy(&values[2 * i + j], &halves[j], sizeof both);
    }
    return;
  }
#endif
  gather((const Real *)matrix->values, STORED_BLOCK, blocks, STORED_BLOCK, values);
}

/* Adds the products with the blocks from `begin` to `end` of a row, or of a column. */
DEVICE void add_blocks(const BlockProduct *args, int64_t begin, int64_t end, bool of_column,
                       Reals *sum) {
  const BlockMatrix *matrix = &args->matrix;
  const int32_t length = (int32_t)(end - begin);
  for (int32_t first = 0; first < length; first += LANES) {
    const Mask is_real = first + lane_numbers() < length;
    Indices blocks =
        (int32_t)begin + choose_index(is_real, first + lane_numbers(), splat_index(length - 1));
    if (of_column) blocks = load_at_index((const int32_t *)args->column_blocks, blocks);
    const Indices others = load_at_index(of_column ? matrix->rows : matrix->columns, blocks);
    Reals x[STORED_VECTOR];
    Reals values[STORED_BLOCK];
    gather((const Real *)args->rounded, STORED_VECTOR, others, STORED_VECTOR, x);
    UNROLLED (j, WIDTH) x[j] = choose(is_real, x[j], splat(0));
    load_blocks(matrix, blocks, values);
    UNROLLED (i, WIDTH)
      UNROLLED (j, WIDTH) sum[of_column ? j : i] += values[i * WIDTH + j] * x[of_column ? i : j];
  }
}

/* Entry i of y, from the sum over the other blocks. The diagonal block is taken unrounded. */
DEVICE void finish_entry(const BlockProduct *args, int64_t block, int i, const double *total) {
  const double *diagonal = args->matrix.diagonal + block * TRIANGLE;
  double y = 0;
  UNROLLED (j, WIDTH) {
    y += symmetric_entry(diagonal, j, i) * args->x[block * WIDTH + j];
    if (args->roots && j <= i) y += args->roots[block * TRIANGLE + lower_at(i, j)] * total[j];
    if (!args->roots && j == i) y += total[j];
  }
  args->y[block * WIDTH + i] = y;
}

KERNEL(multiply_block_row, TEAMS) {
  const BlockMatrix *matrix = &args->matrix;
  Reals sum[WIDTH];
  UNROLLED (i, WIDTH) sum[i] = splat(0);
  add_blocks(args, matrix->row_starts[index], matrix->row_starts[index + 1] - 1, false, sum);
  add_blocks(args, args->column_starts[index] + 1, args->column_starts[index + 1], true, sum);
  double total[WIDTH];
  UNROLLED (i, WIDTH) total[i] = team_sum64(widen(sum[i]));
  const Indices numbers = lane_numbers();
  for (int first = 0; first < WIDTH; first += LANES)
    EACH_LANE (lane)
      if (first + LANE(numbers, lane) < WIDTH)
        finish_entry(args, index, first + LANE(numbers, lane), total);
}
