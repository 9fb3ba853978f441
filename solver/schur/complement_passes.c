#include "scene/point_block.h"
#include "schur/plan.h"

enum { SQUARE = WIDTH * WIDTH };

/* One observation of a pair: F, and Q = E L', so that Q Q' = E C^-1 E'. */
typedef struct PairSide {
  Reals F[2][WIDTH], Q[2][3];
} PairSide;

DEVICE void find_side(const Linearization *at, const Reals *view, int32_t view_index,
                      const Reals *position, const Reals *factor, Indices point, Reals weight,
                      PairSide *side) {
  const Projection seen =
      project_records(at, view, splat_index(view_index), position, point, weight);
  Reals E[2][3];
  view_jacobian(&seen, view, side->F);
  point_jacobian(&seen, view, E);
  UNROLLED (i, 2) apply_factor(factor, E[i], side->Q[i]);
}

/* A pair (a, b) adds Fa' (I - Qa Qb') Fb, with I only where a is b. Two observations by one view
 * also stand for the pair (b, a): they count twice, and the block is made symmetric later. */
KERNEL(sum_pair_run, TEAMS) {
  const Linearization *at = &args->at;
  const PairRun run = args->plan.run[index];
  const int32_t length = (int32_t)(run.end - run.begin);
  const Reals times = splat(run.views[0] == run.views[1] ? 2 : 1);
  Reals views[2][RECORD_SIZE];
  Reals sum[SQUARE];
  UNROLLED (i, 2)
    broadcast((const Real *)at->views + (int64_t)run.views[i] * RECORD_SIZE, (AT_STEP + 3) / 4 * 4,
              views[i]);
  UNROLLED (i, SQUARE) sum[i] = splat(0);
  for (int32_t first = 0; first < length; first += LANES) {
    const Mask is_real = first + lane_numbers() < length;
    const Indices pair = choose_index(is_real, first + lane_numbers(), splat_index(length - 1));
    const Indices marked = load_at_index(args->plan.points + run.begin, pair);
    const Indices point = marked ^ (marked >> 31);
    Reals record[POINT_RECORD];
    Reals factor[FACTOR_SIZE];
    PairSide sides[2];
    gather_point(at, point, record, factor);
    UNROLLED (i, 2) {
      Reals weight = one_if(is_real);
      if (at->weights)
        weight *= load_at((const Real *)at->weights,
                          load_at_index((const int32_t *)args->plan.slots[i] + run.begin, pair));
      find_side(at, views[i], run.views[i], record, factor, point, weight, &sides[i]);
    }
    const Reals coupling = choose(marked < 0, splat(1), times);
    Reals M[2][2];
    UNROLLED (i, 2) {
      UNROLLED (j, 2) M[i][j] = -coupling * DOT3(sides[0].Q[i], sides[1].Q[j]);
      M[i][i] += one_if(marked < 0);
    }
    UNROLLED (i, WIDTH) {
      Reals left[2];
      UNROLLED (k, 2) left[k] = sides[0].F[0][i] * M[0][k] + sides[0].F[1][i] * M[1][k];
      UNROLLED (j, WIDTH)
        UNROLLED (k, 2) sum[i * WIDTH + j] += left[k] * sides[1].F[k][j];
    }
  }
  STORE_TEAM_SUMS(sum, SQUARE, (Real *)args->plan.sums + index * SQUARE);
}

/* Where the whole sum of a block lies, once its runs are folded. */
DEVICE Real *block_sum(const ComplementPlan *plan, int64_t block) {
  const int64_t shared = block - plan->view_pairs;
  return (Real *)plan->sums + (shared < 0 ? plan->first_runs[block] : plan->runs + shared) * SQUARE;
}

KERNEL(fold_pair_runs, ITEMS) {
  const int64_t block = index / WIDTH;
  const int64_t row = index % WIDTH;
  const int64_t runs = args->plan.first_runs[block + 1] - args->plan.first_runs[block];
  const bool is_diagonal = args->matrix.rows[block] == args->matrix.columns[block];
  if (runs == 1 && !is_diagonal) return;
  Real *sums = block_sum(&args->plan, block);
  double total[WIDTH];
  UNROLLED (j, WIDTH) total[j] = 0;
  for (int64_t run = 0; run < runs; run++)
    UNROLLED (j, WIDTH) {
      const Real *square = sums + run * SQUARE;
      if (!is_diagonal)
        total[j] += square[row * WIDTH + j];
      else if (j <= row)
        total[j] += 0.5 * ((double)square[row * WIDTH + j] + square[(int64_t)j * WIDTH + row]);
    }
  UNROLLED (j, WIDTH) {
    if (!is_diagonal || j <= row) sums[row * WIDTH + j] = (Real)total[j];
    if (is_diagonal && j < row) sums[(int64_t)j * WIDTH + row] = (Real)total[j];
  }
}

KERNEL(sum_shared_terms, TEAMS) {
  const ComplementPlan *plan = &args->plan;
  const int64_t shared = index / LENS_SIZE;
  const int64_t row = POSE_SIZE + index % LENS_SIZE;
  const int64_t end = plan->term_starts[shared + 1];
  Doubles own[WIDTH];
  UNROLLED (j, WIDTH) own[j] = splat64(0);
  for (int64_t first = plan->term_starts[shared]; first < end; first += LANES) {
    const Indices numbers = lane_numbers();
    EACH_LANE (lane) {
      if (first + LANE(numbers, lane) >= end) continue;
      const uint32_t term = plan->terms[first + LANE(numbers, lane)];
      const Real *from = block_sum(plan, term / 2) + (term % 2 ? row : row * WIDTH);
      const int64_t step = term % 2 ? WIDTH : 1;
      UNROLLED (j, WIDTH) LANE(own[j], lane) += from[j * step];
    }
  }
  Real *to = block_sum(plan, plan->view_pairs + shared) + row * WIDTH;
  UNROLLED (j, WIDTH) {
    const double total = team_sum64(own[j]);
    if (is_first_lane()) to[j] = (Real)total;
  }
}

/* From the views' steps to the blocks' unknowns: one row of Ma' V Mb, scaled. */
KERNEL(store_block_row, ITEMS) {
  const BlockMatrix *matrix = &args->matrix;
  const int64_t block =
      args->whitening.maps ? matrix->row_starts[index / WIDTH + 1] - 1 : index / WIDTH;
  const int row = (int)(index % WIDTH);
  const int64_t a = matrix->rows[block];
  const int64_t b = matrix->columns[block];
  const Real *V = block_sum(&args->plan, block);
  const double *left = row < POSE_SIZE ? pose_map(&args->blocks, a) : NULL;
  const double *right = pose_map(&args->blocks, b);
  double half[WIDTH];
  UNROLLED (j, WIDTH) half[j] = left ? 0 : V[row * WIDTH + j];
  for (int k = 0; left && k < POSE_SIZE; k++)
    UNROLLED (j, WIDTH) half[j] += left[k * POSE_SIZE + row] * V[k * WIDTH + j];
  const double *scale = args->blocks.scale;
  UNROLLED (j, WIDTH) {
    double entry = half[j];
    if (right && j < POSE_SIZE) {
      entry = 0;
      UNROLLED (k, POSE_SIZE) entry += half[k] * right[k * POSE_SIZE + j];
    }
    entry *= scale[a * WIDTH + row] * scale[b * WIDTH + j];
    set_block_entry(matrix, block, row, j, entry);
    if (a == b && j <= row) matrix->diagonal[a * TRIANGLE + lower_at(row, j)] = entry;
  }
}

KERNEL(store_whitened_row, ITEMS) {
  const BlockMatrix *matrix = &args->matrix;
  const int64_t block = index / WIDTH;
  const int64_t row = index % WIDTH;
  const Real *V = block_sum(&args->plan, block);
  const double *left = args->whitening.maps + (int64_t)matrix->rows[block] * SQUARE + row * WIDTH;
  const double *right = args->whitening.maps + (int64_t)matrix->columns[block] * SQUARE;
  double half[WIDTH];
  UNROLLED (j, WIDTH) half[j] = 0;
  for (int k = 0; k < WIDTH; k++)
    UNROLLED (j, WIDTH) half[j] += left[k] * V[k * WIDTH + j];
  for (int j = 0; j < WIDTH; j++) {
    double entry = 0;
    UNROLLED (k, WIDTH) entry += half[k] * right[j * WIDTH + k];
    set_block_entry(matrix, block, (int)row, j, entry);
  }
}
