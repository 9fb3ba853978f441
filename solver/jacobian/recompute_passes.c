#include "jacobian/products.h"

KERNEL(point_pass, TEAMS) { eliminate_slice(args, index); }

KERNEL(view_pass, TEAMS) { multiply_run(args, index); }

enum { AT_RHS = TRIANGLE, AT_DIAGONAL = AT_RHS + WIDTH, AT_GRADIENT = AT_DIAGONAL + WIDTH };
enum { BLOCK_SUM_SIZE = AT_GRADIENT + WIDTH };

/* What eliminating the point does to an observation: r becomes r - E C^-1 g, and F'F becomes
 * F'M F with M = I - E C^-1 E', a lower triangle. */
DEVICE void eliminate_point(const Linearization *at, const Projection *seen, const Reals *view,
                            Indices point, const Reals z[3], Reals residual[2], Reals M[3]) {
  Reals factor[FACTOR_RECORD];
  Reals E[2][3];
  Reals Q[2][3];
  gather((const Real *)at->factors, FACTOR_RECORD, point, FACTOR_RECORD, factor);
  point_jacobian(seen, view, E);
  UNROLLED (i, 2) {
    apply_factor(factor, E[i], Q[i]);
    residual[i] -= DOT3(E[i], z);
    UNROLLED (j, i + 1) M[lower_at(i, j)] -= DOT3(Q[i], Q[j]);
  }
}

KERNEL(sum_run_blocks, TEAMS, REAL_IS_DOUBLE || GENERAL_LENS ? 2 : 4) {
  const Linearization *at = &args->at;
  const Run run = args->layout.run[index];
  Reals view[RECORD_SIZE];
  Reals sum[BLOCK_SUM_SIZE];
  broadcast((const Real *)at->views + (int64_t)run.view * RECORD_SIZE, RECORD_SIZE, view);
  UNROLLED (i, BLOCK_SUM_SIZE) sum[i] = splat(0);
  Mask is_next_real;
  Indices next_entries = entries_from(run, run.begin, &is_next_real);
  Indices next_point = load_at_index(args->layout.entry_points, next_entries);
  Indices next_slot = load_at_index((const int32_t *)args->layout.entry_slots, next_entries);
  for (int32_t first = run.begin; first < run.end; first += LANES) {
    const Indices point = next_point;
    Reals record[POINT_RECORD];
    Reals residual[2];
    Reals weight = one_if(is_next_real);
    gather((const Real *)at->points, POINT_RECORD, point, POINT_RECORD, record);
    load_pairs_at((const Real *)at->residuals, next_slot, residual);
    if (at->weights) {
      weight *= load_at((const Real *)at->weights, next_slot);
      store_at((Real *)at->entry_weights, next_entries, is_next_real, weight);
    }
    next_entries = entries_from(run, first + LANES, &is_next_real);
    next_point = load_at_index(args->layout.entry_points, next_entries);
    next_slot = load_at_index((const int32_t *)args->layout.entry_slots, next_entries);

    const Projection seen = project_records(at, view, splat_index(run.view), record, point, weight);
    Reals reduced[2] = {residual[0], residual[1]};
    Reals M[3] = {splat(1), splat(0), splat(1)};
    if (args->eliminated)
      eliminate_point(at, &seen, view, point, record + AT_POINT_STEP, reduced, M);
    Reals F[2][WIDTH];
    view_jacobian(&seen, F);
    UNROLLED (i, WIDTH) {
      const Reals left[2] = {M[0] * F[0][i] + M[1] * F[1][i], M[1] * F[0][i] + M[2] * F[1][i]};
      UNROLLED (k, 2) {
        UNROLLED (j, i + 1) sum[lower_at(i, j)] += left[k] * F[k][j];
        sum[AT_RHS + i] -= F[k][i] * reduced[k];
        sum[AT_DIAGONAL + i] += F[k][i] * F[k][i];
        sum[AT_GRADIENT + i] += F[k][i] * residual[k];
      }
    }
  }
  STORE_TEAM_SUMS(sum, BLOCK_SUM_SIZE,
                  (Real *)args->partials + (int64_t)run.partial * BLOCK_SUM_SIZE);
}
