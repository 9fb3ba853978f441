/* fused_start of linear/fused_cg.h. A warp takes a block, and each of its first lanes a row. */
#include "backend/kernel.h"

#include "linear/fused_cg.h"

DEVICE void add_block_partials(const ViewSums *from, int64_t view, double *sums) {
  enum { A_LANE = (BLOCK_SUM_SIZE + LANES - 1) / LANES, IN_FLIGHT = 24 / A_LANE };
  const Real *partials = (const Real *)from->partials + lane_numbers();
  const int64_t end = from->view_partials[view + 1];
  double own[A_LANE] = {};
  for (int64_t run = from->view_partials[view]; run < end; run += IN_FLIGHT) {
    Real values[IN_FLIGHT][A_LANE];
    UNROLLED (i, IN_FLIGHT)
      UNROLLED (j, A_LANE) {
        const bool exists = run + i < end && j * LANES + lane_numbers() < BLOCK_SUM_SIZE;
        values[i][j] = exists ? partials[(run + i) * BLOCK_SUM_SIZE + j * LANES] : 0;
      }
    UNROLLED (i, IN_FLIGHT)
      UNROLLED (j, A_LANE) own[j] += values[i][j];
  }
  UNROLLED (j, A_LANE)
    if (j * LANES + lane_numbers() < BLOCK_SUM_SIZE) sums[j * LANES + lane_numbers()] = own[j];
}

/* Cholesky's method on the lanes' rows. The same steps turn column `own` of the identity into that
 * of the factor's inverse. Returns whether all pivots were sound. */
DEVICE bool invert_rows(const double lower_row[WIDTH], int own, double damping, double shift,
                        double column[WIDTH]) {
  double row[WIDTH];
  bool is_sound = true;
  UNROLLED (j, WIDTH) {
    row[j] = j == own ? shifted_diagonal(lower_row[j], damping, shift) : lower_row[j];
    column[j] = j == own;
  }
  UNROLLED (j, WIDTH) {
    if (j == own) is_sound = is_sound_pivot(row[j], damping);
    const double inverse = inverse_root(__shfl_sync(ALL_LANES, row[j], j));
    row[j] *= inverse;
    column[j] *= inverse;
    UNROLLED (k, WIDTH) {
      if (k <= j) continue;
      const double below = __shfl_sync(ALL_LANES, row[j], k);
      row[k] -= below * row[j];
      column[k] -= below * column[j];
    }
  }
  return __all_sync(ALL_LANES, is_sound || lane_numbers() >= WIDTH);
}

SUMMING_KERNEL(fused_start, TEAMS, GENERAL_LENS ? 3 : 4) {
  __shared__ double by_warp[BLOCK_THREADS / LANES][BLOCK_SUM_SIZE];
  const bool has_row = lane_numbers() < WIDTH;
  const int own = has_row ? lane_numbers() : 0;
  const int64_t at = index * WIDTH + own;
  const double scale = args->diagonal.scale[at];
  const double *sums = args->sums.sums + index * BLOCK_SUM_SIZE;
  if (!args->sums.blocks.shared_views) {
    __syncwarp();
    add_block_partials(&args->sums, index, by_warp[threadIdx.x / LANES]);
    __syncwarp();
    sums = by_warp[threadIdx.x / LANES];
  }

  double row[WIDTH];
  UNROLLED (j, WIDTH)
    row[j] = scaled(scale * __shfl_sync(ALL_LANES, scale, j), sums[lower_at(own, min(j, own))]);
  double damping = 1;
  if (has_row) {
    const double rhs = args->diagonal.sums.rhs[at] = scaled(scale, sums[AT_RHS + own]);
    damping = damp_entry(&args->diagonal, at, scaled(scale * scale, sums[AT_DIAGONAL + own]), rhs,
                         scaled(scale, sums[AT_GRADIENT + own]), totals);
  }

  /* Every attempt is stored. The compiler would else leave the inverse until after the loop, and
   * keep the whole factor in each lane for it. */
  for (double shift = 0;;) {
    double column[WIDTH];
    const bool is_sound = invert_rows(row, own, damping, shift, column);
    UNROLLED (i, WIDTH)
      if (has_row && i >= own) set_factor_entry(args->factors, index, lower_at(i, own), column[i]);
    if (is_sound || !raise_shift(&shift, args->diagonal.report)) break;
  }
}

FINISH(fused_start) { report_gradient(&args->diagonal, totals); }
