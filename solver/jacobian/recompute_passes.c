#include "jacobian/products.h"

#include <assert.h>

KERNEL(point_pass, TEAMS) {
  const Slice slice = args->layout.slice[index];
  eliminate_slice(args, slice, first_views(&args->layout, slice));
}

KERNEL(view_pass, TEAMS, REAL_IS_DOUBLE || GENERAL_LENS ? 1 : 8) {
  const Run run = run_in_turn(&args->layout, index);
  multiply_run(args, run, first_points(&args->layout, run), false);
}

/* Where a row of entries finds its numbers. */
typedef struct EntryPlaces {
  Row row;
  Indices slot;
} EntryPlaces;

typedef struct EntryValues {
  Indices point;
  Reals record[POINT_RECORD], factor[FACTOR_SIZE], residual[2], weight;
} EntryValues;

DEVICE EntryPlaces find_entries(const Layout *layout, Run run, int32_t first) {
  EntryPlaces places;
  places.row = row_from(layout, run, first);
  places.slot = stream_at_index((const int32_t *)layout->entry_slots, places.row.entries);
  return places;
}

DEVICE void expect_entries(const Layout *layout, const Linearization *at, int32_t entry) {
  const int32_t *slots = (const int32_t *)layout->entry_slots;
  expect_records(layout, layout->entry_points, entry, at->points, POINT_RECORD);
  expect_records(layout, layout->entry_points, entry, at->factors, FACTOR_RECORD);
  expect_records(layout, slots, entry, at->residuals, 2);
  if (at->weights) expect_records(layout, slots, entry, at->weights, 1);
}

/* Also copies the weights into the entries' order. */
DEVICE EntryValues gather_entries(const Linearization *at, EntryPlaces places) {
  EntryValues values;
  values.point = places.row.point;
  values.weight = one_if(places.row.is_real);
  gather_point(at, places.row.point, values.record, values.factor);
  load_pairs_at((const Real *)at->residuals, places.slot, values.residual);
  if (at->weights) {
    values.weight *= load_at((const Real *)at->weights, places.slot);
    store_at((Real *)at->entry_weights, places.row.entries, places.row.is_real, values.weight);
  }
  return values;
}

/* What eliminating the point does to an observation: r becomes r - E C^-1 g, and F'F becomes
 * F'M F with M = I - E C^-1 E', a lower triangle. */
DEVICE void eliminate_point(const Projection *seen, const Reals *view, const EntryValues *values,
                            Reals residual[2], Reals M[3]) {
  Reals E[2][3];
  Reals Q[2][3];
  point_jacobian(seen, view, E);
  UNROLLED (i, 2) {
    apply_factor(values->factor, E[i], Q[i]);
    residual[i] -= DOT3(E[i], values->record + AT_POINT_STEP);
    UNROLLED (j, i + 1) M[lower_at(i, j)] -= DOT3(Q[i], Q[j]);
  }
}

/* A GPU's registers cannot hold all sums of a wide lens in fp64. It then walks a run once for each
 * part of them, and the compiler drops the work for the other parts. */
#if defined(__CUDACC__) && REAL_IS_DOUBLE && GENERAL_LENS
enum { SUM_PARTS = 3 };
#else
enum { SUM_PARTS = 1 };
#endif
enum { PART_SIZE = BLOCK_SUM_SIZE / SUM_PARTS };
static_assert(BLOCK_SUM_SIZE % SUM_PARTS == 0, "the parts are of one size");

/* The sums leave a GPU too few warps to hide a gather. In fp32 it has the registers for a second
 * row. */
#if defined(__CUDACC__) && !REAL_IS_DOUBLE
enum { ROWS_AHEAD = 1 };
#else
enum { ROWS_AHEAD = 0 };
#endif

DEVICE void sum_part(const RecomputePass *args, const Linearization *at, Run run, int first_sum) {
  Reals view[RECORD_SIZE];
  Reals sum[BLOCK_SUM_SIZE];
  broadcast((const Real *)at->views + (int64_t)run.view * RECORD_SIZE, RECORD_SIZE, view);
  UNROLLED (i, BLOCK_SUM_SIZE) sum[i] = splat(0);
  prefetch(args->layout.entry_points + run.begin, (run.end - run.begin) * 4L);
  prefetch(args->layout.entry_slots + run.begin, (run.end - run.begin) * 4L);
  EntryPlaces places = find_entries(&args->layout, run, run.begin);
  EntryValues values;
  if (ROWS_AHEAD) {
    values = gather_entries(at, places);
    places = find_entries(&args->layout, run, run.begin + LANES);
  }
  for (int32_t first = run.begin; first < run.end; first += LANES) {
    expect_entries(&args->layout, at, first);
    const EntryValues latest = gather_entries(at, places);
    places = find_entries(&args->layout, run, first + (1 + ROWS_AHEAD) * LANES);
    if (!ROWS_AHEAD) values = latest;
    const Projection seen = project_records(at, view, splat_index(run.view), values.record,
                                            values.point, values.weight);
    Reals reduced[2] = {values.residual[0], values.residual[1]};
    Reals M[3] = {splat(1), splat(0), splat(1)};
    if (args->eliminated) eliminate_point(&seen, view, &values, reduced, M);
    Reals F[2][WIDTH];
    view_jacobian(&seen, view, F);
    UNROLLED (i, WIDTH) {
      UNROLLED (k, 2) {
        const Reals left = is_void(0, i)   ? M[k + 1] * F[1][i]
                           : is_void(1, i) ? M[k] * F[0][i]
                                           : M[k] * F[0][i] + M[k + 1] * F[1][i];
        UNROLLED (j, i + 1)
          if (!is_void(k, j)) sum[lower_at(i, j)] += left * F[k][j];
        if (is_void(k, i)) continue;
        sum[AT_RHS + i] -= F[k][i] * reduced[k];
        sum[AT_DIAGONAL + i] += F[k][i] * F[k][i];
        sum[AT_GRADIENT + i] += F[k][i] * values.residual[k];
      }
    }
    values = latest;
  }
  STORE_TEAM_SUMS(sum + first_sum, PART_SIZE,
                  (Real *)args->partials + (int64_t)run.partial * BLOCK_SUM_SIZE + first_sum);
}

KERNEL(sum_run_blocks, TEAMS, REAL_IS_DOUBLE || GENERAL_LENS ? 2 : 3) {
  const Run run = run_in_turn(&args->layout, index);
  UNROLLED (part, SUM_PARTS) IN_OWN_CASE(args->at, sum_part(args, &known, run, part * PART_SIZE));
}
