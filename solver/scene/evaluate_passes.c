/* The pass that steps the points, refines them, and finds the cost and their normal equations.
 *
 * Residuals are found in fp64. C and g are summed in fp64 too, but from the rounded Jacobians and
 * residuals that the products use: S is a Schur complement, and so positive definite, only if all
 * its parts come from the same Jacobian. */
#include "scene/near_points.h"
#include "scene/point_block.h"
#include "scene/scene_passes.h"
#include "scene/usual_cases.h"

/* Refining. A point is checked by itself, so it needs less damping than the whole step. After the
 * first round only points far from their optimum go on, which few teams have. They then move by at
 * most a share of their distance from their first view: while the views are poor, a point's own
 * optimum may lie at infinity, and it would not come back from there. */
#define REFINING_DAMPING 1e-2
#define FIRST_SHARE 1e-3
#define LATER_SHARE 0.2
#define LATER_REACH 0.25
#define MOST_STRETCH 4.0

typedef struct TrackState {
  PointNormal normal;
  Doubles cost;
  Doubles nearness; /* the largest inverse depth */
} TrackState;

/* E as project_records would give it. Completes `view`, the record of that state. */
DEVICE void rounded_point_jacobian(const Linearization *at, const Doubles *state, Reals *view,
                                   const Reals high[3], const Reals low[3], Reals weight,
                                   Reals E[2][3]) {
  Reals view_low[3];
  Reals offset[3];
  round_position(at->origin, state + AT_CENTRE, view + AT_CENTRE, view_low);
  UNROLLED (i, 3) offset[i] = high[i] - view[AT_CENTRE + i];
  if (!REAL_IS_DOUBLE && at->point_lows)
    UNROLLED (i, 3) offset[i] += low[i] - view_low[i];
  const Projection rounded = project(view, at->distortion, offset, weight);
  point_jacobian(&rounded, view, E);
}

DEVICE void gather_state(const double *states, const Linearization *at, Indices view,
                         Doubles state[USED_STATE]) {
  UNROLLED (i, USED_STATE / 2) {
    const int first = 2 * i;
    if (GENERAL_LENS || first < AT_PRINCIPAL_POINT || at->has_principal_points)
      gather64(states + first, STATE_SIZE, holder_of(at, view, first >= AT_LENS), 2, state + first);
    else
      state[first] = state[first + 1] = splat64(0);
  }
}

/* Weights the residual, and returns twice its cost. */
DEVICE Doubles weigh_residual(Loss loss, Mask is_real, Doubles residual[2], Reals *weight) {
  UNROLLED (i, 2) residual[i] = choose64(is_real, residual[i], splat64(0));
  Doubles value = residual[0] * residual[0] + residual[1] * residual[1];
  *weight = one_if(is_real);
  if (loss.kind == LOSS_TRIVIAL) return value;
  Doubles root = value;
  EACH_LANE (lane) {
    double own = 0;
    LANE(value, lane) = apply_loss(loss, LANE(value, lane), &own);
    LANE(root, lane) = own;
  }
  UNROLLED (i, 2) residual[i] *= root;
  *weight *= narrow(root);
  return value;
}

DEVICE void add_row(PointNormal *normal, const Reals rounded[3], Reals residual) {
  Doubles row[3];
  UNROLLED (i, 3) row[i] = widen(rounded[i]);
  UNROLLED (i, 3) {
    normal->g[i] += row[i] * widen(residual);
    UNROLLED (j, i + 1) normal->C[lower_at(i, j)] += row[i] * row[j];
  }
}

/* Also stores the residuals and their weights. `next` has the first row's views. */
DEVICE TrackState evaluate_track(const ScenePass *args, const Linearization *at, const Track *track,
                                 Indices next, const Doubles X[3]) {
  TrackState sums;
  UNROLLED (i, 6) sums.normal.C[i] = splat64(0);
  UNROLLED (i, 3) sums.normal.g[i] = splat64(0);
  sums.cost = sums.nearness = splat64(0);
  Reals high[3];
  Reals low[3];
  Doubles pixel[2];
  round_position(at->origin, X, high, low);
  UNROLLED (i, 2) pixel[i] = load_ahead64(args->layout.pixels[i] + track->first_slot);
  for (int64_t slot = track->first_slot; slot < track->end_slot; slot += LANES) {
    const Indices views = next;
    const int64_t next_slot = slot + LANES < track->end_slot ? slot + LANES : slot;
    next = load_index(args->layout.slot_views + next_slot);
    Doubles state[USED_STATE];
    Doubles offset[3];
    Doubles residual[2];
    gather_state(args->to.views, at, view_in(views), state);
    UNROLLED (i, 3) offset[i] = X[i] - state[AT_CENTRE + i];
    const Projection64 exact = project64(state, at->distortion, offset, splat64(1));
    UNROLLED (i, 2) residual[i] = exact.pixel[i] - pixel[i];
    UNROLLED (i, 2) residual[i] += state[AT_PRINCIPAL_POINT + i];
    if (!REAL_IS_DOUBLE) sums.nearness = larger64(magnitude64(exact.inverse_depth), sums.nearness);

    Reals weight;
    sums.cost += 0.5 * weigh_residual(args->loss, views >= 0, residual, &weight);
    Reals view[AT_STEP];
    Reals rounded[2] = {narrow(residual[0]), narrow(residual[1])};
    round_view(state, view);
    align_residual(view, rounded);
    store_pairs((Real *)at->residuals + 2 * slot, rounded);
    if (at->weights) store((Real *)at->weights + slot, weight);
    Reals E[2][3];
    rounded_point_jacobian(at, state, view, high, low, weight, E);
    UNROLLED (i, 2) add_row(&sums.normal, E[i], rounded[i]);
    UNROLLED (i, 2) pixel[i] = load_ahead64(args->layout.pixels[i] + next_slot);
  }
  sum_groups64(sums.normal.C, 6, track->log_lanes);
  sum_groups64(sums.normal.g, 3, track->log_lanes);
  sum_groups64(&sums.cost, 1, track->log_lanes);
  return sums;
}

DEVICE Mask free_points(const ScenePass *args, const Track *track) {
  Indices is_held = splat_index(args->at.all_points_held);
  if (args->at.held_points)
    EACH_LANE (lane)
      LANE(is_held, lane) |=
          args->at.held_points[args->layout.point_order[LANE(track->point, lane)]];
  return is_held == 0;
}

/* Takes the linear solver's step. The totals get the model's decrease that the solver does not
 * know of, g'C^-1 g / 2 where it eliminated the points and the damping's d'Dd / 2. */
DEVICE void step_point(const ScenePass *args, const Track *track, Mask is_free, Doubles X[3],
                       Totals *totals) {
  const int64_t stride = args->layout.all_points;
  const PointNormal normal = load_normal(&args->at, stride, track->point);
  Doubles step[3];
  if (args->move.point_step) {
    UNROLLED (i, 3) step[i] = load_at64(args->move.point_step + i * stride, track->point);
  } else {
    Reals y[4];
    gather((const Real *)args->at.points + AT_POINT_STEP, POINT_RECORD, track->point, 4, y);
    UNROLLED (i, 3) step[i] = -widen(y[i]);
  }
  const DampedPoint damped =
      damp_point(&args->at, stride, track->point, &normal, args->move.lambda);
  const Doubles zero = splat64(0);
  Doubles decrease = zero;
  if (!args->move.point_step) {
    UNROLLED (i, 3) step[i] -= damped.z[i];
    decrease = DOT3(normal.g, damped.z);
  }
  UNROLLED (i, 3) {
    decrease += damped.damping[i] * step[i] * step[i];
    raise_to_lanes(&totals->peak[0], magnitude64(normal.g[i]));
  }
  const Mask counts = track->leads & is_free;
  add_lanes(&totals->sum[1], choose64(counts, 0.5 * decrease, zero));
  add_lanes(&totals->sum[2], choose64(counts, DOT3(step, step), zero));
  add_lanes(&totals->sum[3], choose64(counts, DOT3(X, X), zero));

  UNROLLED (i, 3) X[i] = choose64(is_free, X[i] + step[i], X[i]);
}

/* From the centre of the track's first view. */
DEVICE void find_offset(const ScenePass *args, const Track *track, const Doubles X[3],
                        Doubles offset[4]) {
  const Indices first_lane = lane_numbers() >> track->log_lanes << track->log_lanes;
  const Indices first_view = load_at_index(args->layout.slot_views + track->first_slot, first_lane);
  gather64(args->to.views + AT_CENTRE, STATE_SIZE, view_in(first_view), 4, offset);
  UNROLLED (i, 3) offset[i] = X[i] - offset[i];
}

/* Pixels are nearly linear in the inverse of a point's distance from its views, and far from linear
 * in the distance. So a step that lengthens it by the share t is divided by 1 - t, within limits.
 */
DEVICE Doubles step_factor(const Doubles offset[3], const Doubles step[3], bool is_first) {
  const Doubles square = DOT3(offset, offset);
  const Doubles factor =
      square * reciprocal64(larger64(square - DOT3(offset, step), square / MOST_STRETCH));
  if (is_first) return factor;
  const Doubles most = LATER_REACH * reciprocal_root64(DOT3(step, step) * reciprocal64(square));
  return choose64(below64(most, factor), most, factor);
}

/* Moves the points alone by a Gauss-Newton step, where that promises enough of a point's cost.
 * Returns those lanes. */
DEVICE Mask refine_points(const ScenePass *args, const Track *track, const TrackState *state,
                          Mask may_move, bool is_first, Doubles X[3]) {
  const DampedPoint damped = damp_point(&args->at, args->layout.all_points, track->point,
                                        &state->normal, REFINING_DAMPING * args->move.lambda);
  const double share = is_first ? FIRST_SHARE : LATER_SHARE;
  const Mask worth = may_move & below64(share * state->cost, 0.5 * DOT3(state->normal.g, damped.z));
  if (!any_lane(worth)) return worth;
  const Doubles step[3] = {-damped.z[0], -damped.z[1], -damped.z[2]};
  Doubles offset[4];
  find_offset(args, track, X, offset);
  const Doubles factor = step_factor(offset, step, is_first);
  UNROLLED (i, 3) X[i] = choose64(worth, X[i] + factor * step[i], X[i]);
  return worth;
}

DEVICE void evaluate_slice(const ScenePass *args, const Linearization *at, int64_t index,
                           Totals *totals) {
  const int64_t stride = args->layout.all_points;
  const Track track = track_of(args->layout.slice[index]);
  const int64_t slots = track.end_slot - track.first_slot;
  prefetch(args->layout.slot_views + track.first_slot, 4 * slots);
  UNROLLED (i, 2) prefetch(args->layout.pixels[i] + track.first_slot, 8 * slots);
  const Indices first_row = load_index(args->layout.slot_views + track.first_slot);
  const Mask is_free = free_points(args, &track);
  Doubles X[3];
  UNROLLED (i, 3) X[i] = load_at64(args->from.points + i * stride, track.point);
  if (args->move.step) step_point(args, &track, is_free, X, totals);

  /* A refinement that raises its point's cost is shortened, or in the end taken back. */
  TrackState state;
  Doubles before[3] = {X[0], X[1], X[2]};
  Doubles cost_before = splat64(0);
  Mask tried = splat_index(0);
  for (int done = 0;; done++) {
    state = evaluate_track(args, at, &track, first_row, X);
    const Mask worse = tried & (below64(state.cost, cost_before) == 0);
    if (done >= args->move.point_iterations) {
      if (!any_lane(worse)) break;
      UNROLLED (i, 3) X[i] = choose64(worse, before[i], X[i]);
      tried = splat_index(0);
      continue;
    }
    UNROLLED (i, 3) {
      before[i] = choose64(worse, before[i], X[i]);
      X[i] = choose64(worse, before[i] + (X[i] - before[i]) / MOST_STRETCH, X[i]);
    }
    cost_before = choose64(worse, cost_before, state.cost);
    tried = worse | refine_points(args, &track, &state, is_free & (worse == 0), !done, X);
    if (!any_lane(tried)) break;
  }

  if (!REAL_IS_DOUBLE && !args->move.step)
    add_lanes(&totals->sum[1], choose64(track.leads, sensitivity_of(&state.normal), splat64(0)));
  if (!REAL_IS_DOUBLE && args->mean_sensitivity > 0)
    stiffen_near_points(args->mean_sensitivity, &state.normal);
  if (any_lane(is_free == 0)) {
    UNROLLED (i, 6) state.normal.C[i] = choose64(is_free, state.normal.C[i], splat64(0));
    UNROLLED (i, 3) state.normal.g[i] = choose64(is_free, state.normal.g[i], splat64(0));
  }
  store_normal(&args->at, stride, &track, &state.normal);
  if (args->move.next_lambda > 0)
    record_point(&args->at, stride, track.point, track.leads, X, &state.normal,
                 args->move.next_lambda);
  UNROLLED (i, 3) {
    if (args->move.step) store_at64(args->to.points + i * stride, track.point, track.leads, X[i]);
    raise_to_lanes(&totals->peak[1], state.nearness * magnitude64(X[i] - args->at.origin[i]));
  }
  add_lanes(&totals->sum[0], choose64(track.leads, state.cost, splat64(0)));
}

DEVICE void report_evaluation(const ScenePass *args, const Totals *totals) {
  Report *report = args->report;
  report->cost = totals->sum[0];
  report->reach = totals->peak[1];
  if (!args->move.step) {
    report->sensitivity_sum = totals->sum[1];
    report->sensed_points = (double)args->layout.points;
    return;
  }
  report->points.decrease = totals->sum[1];
  report->points.step_square = totals->sum[2];
  report->points.parameter_square = totals->sum[3];
  report->points.gradient = totals->peak[0];
}

enum { EVALUATING_BLOCKS = GENERAL_LENS && REAL_IS_DOUBLE ? 3 : 4 };

SUMMING_KERNEL(evaluate, TEAMS, EVALUATING_BLOCKS) {
  evaluate_slice(args, &args->at, index, totals);
}
FINISH(evaluate) { report_evaluation(args, totals); }

/* Without the branches for the rest, a GPU overlaps a row's fp64 work with its fp32 work. */
SUMMING_KERNEL(evaluate_plain, TEAMS, EVALUATING_BLOCKS) {
  ScenePass plain = *args;
  plain.loss.kind = LOSS_TRIVIAL;
  plain.move.point_step = NULL;
  plain.at.weights = plain.at.point_lows = NULL;
  plain.at.clamps_damping = false;
  IN_OWN_CASE(plain.at, evaluate_slice(&plain, &known, index, totals));
}
FINISH(evaluate_plain) { report_evaluation(args, totals); }
