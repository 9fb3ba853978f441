/* The pass that steps the points, refines them, and finds the cost and their normal equations.
 *
 * Residuals are found in fp64. C and g are summed in fp64 too, but from the rounded Jacobians and
 * residuals that the products use: S is a Schur complement, and so positive definite, only if all
 * its parts come from the same Jacobian. */
#include "scene/point_block.h"
#include "scene/scene_passes.h"

typedef struct TrackState {
  PointNormal normal;
  Doubles cost;
  Doubles nearness; /* the largest inverse depth */
} TrackState;

/* E as project_records would give it. */
DEVICE void rounded_point_jacobian(const Linearization *at, const Doubles *state,
                                   const Reals high[3], const Reals low[3], Reals weight,
                                   Reals E[2][3]) {
  Reals view[AT_STEP];
  Reals view_low[3];
  Reals offset[3];
  UNROLLED (i, AT_STEP) view[i] = narrow(state[i]);
  round_position(at->origin, state + AT_CENTRE, view + AT_CENTRE, view_low);
  UNROLLED (i, 3) offset[i] = high[i] - view[AT_CENTRE + i];
  if (!REAL_IS_DOUBLE && at->point_lows)
    UNROLLED (i, 3) offset[i] += low[i] - view_low[i];
  const Projection rounded = project(view, offset, weight);
  point_jacobian(&rounded, view, E);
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

/* Also stores the residuals and their weights. */
DEVICE TrackState evaluate_track(const ScenePass *args, const Track *track, const Doubles X[3]) {
  const Linearization *at = &args->at;
  TrackState sums;
  UNROLLED (i, 6) sums.normal.C[i] = splat64(0);
  UNROLLED (i, 3) sums.normal.g[i] = splat64(0);
  sums.cost = sums.nearness = splat64(0);
  Reals high[3];
  Reals low[3];
  round_position(at->origin, X, high, low);
  for (int64_t slot = track->first_slot; slot < track->end_slot; slot += LANES) {
    const Indices views = load_index(args->layout.slot_views + slot);
    Doubles state[STATE_SIZE];
    Doubles offset[3];
    Doubles residual[2];
    UNROLLED (i, 2) residual[i] = -load64(args->layout.pixels[i] + slot);
    gather64(args->to.views, STATE_SIZE, view_in(views), STATE_SIZE, state);
    UNROLLED (i, 3) offset[i] = X[i] - state[AT_CENTRE + i];
    const Projection64 exact = project64(state, offset, splat64(1));
    UNROLLED (i, 2) residual[i] += exact.pixel[i];
    if (!GENERAL_LENS)
      UNROLLED (i, 2) residual[i] += state[AT_LENS + NARROW_LENS + i];
    if (!REAL_IS_DOUBLE) sums.nearness = larger64(magnitude64(exact.inverse_depth), sums.nearness);

    Reals weight;
    sums.cost += 0.5 * weigh_residual(args->loss, views >= 0, residual, &weight);
    const Reals rounded[2] = {narrow(residual[0]), narrow(residual[1])};
    store_pairs((Real *)at->residuals + 2 * slot, rounded);
    if (at->weights) store((Real *)at->weights + slot, weight);
    Reals E[2][3];
    rounded_point_jacobian(at, state, high, low, weight, E);
    UNROLLED (i, 2) add_row(&sums.normal, E[i], rounded[i]);
  }
  if (track->log_lanes) {
    UNROLLED (i, 6) sums.normal.C[i] = group_sum64(sums.normal.C[i], track->log_lanes);
    UNROLLED (i, 3) sums.normal.g[i] = group_sum64(sums.normal.g[i], track->log_lanes);
    sums.cost = group_sum64(sums.cost, track->log_lanes);
  }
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

/* The view of the track's first observation. */
DEVICE Indices anchor_of(const ScenePass *args, const Track *track) {
  const Indices first_lane = lane_numbers() >> track->log_lanes << track->log_lanes;
  return view_in(load_at_index(args->layout.slot_views + track->first_slot, first_lane));
}

/* Pixels are nearly linear in the inverse of a point's distance, not in the distance. So a step
 * from `offset` that lengthens it by the share t is divided by 1 - t, short of infinity. */
DEVICE Doubles inverse_distance_factor(const Doubles offset[3], const Doubles step[3],
                                       double least) {
  const Doubles square = DOT3(offset, offset);
  return square * reciprocal64(larger64(square - DOT3(offset, step), least * square));
}

/* Takes the step in the frame of the track's first view, so that a part of the scene can turn as a
 * whole without stretching. To first order this adds `step` to X. */
DEVICE void step_with_anchor(const ScenePass *args, Indices anchor, const Doubles step[3],
                             Doubles X[3]) {
  Doubles frame[8];
  Doubles offset[3];
  Doubles P[3];
  Doubles move[3];
  Doubles turn[3];
  Doubles x[POSE_SIZE];
  gather64(args->from.views, STATE_SIZE, anchor, 8, frame);
  Reals record[8];
  gather((const Real *)args->at.views + (AT_STEP - AT_STEP % 4), RECORD_SIZE, anchor, 8, record);
  UNROLLED (i, POSE_SIZE) x[i] = widen(record[AT_STEP % 4 + i]);
  UNROLLED (i, 3) offset[i] = X[i] - frame[AT_CENTRE + i];
  rotate64(frame, offset, P);
  rotate64(frame, step, move);
  CROSS(turn, x, P);
  UNROLLED (i, 3) move[i] += turn[i] + x[3 + i];
  const Doubles factor = inverse_distance_factor(P, move, args->tuning[1]);
  UNROLLED (i, 3) P[i] += factor * move[i];
  gather64(args->to.views, STATE_SIZE, anchor, 8, frame);
  unrotate64(frame, P, offset);
  UNROLLED (i, 3) X[i] = frame[AT_CENTRE + i] + offset[i];
}

/* Takes the linear solver's step. The totals get the model's decrease that the solver does not
 * know of, g'C^-1 g / 2 where it eliminated the points and the damping's d'Dd / 2. */
DEVICE void step_point(const ScenePass *args, const Track *track, Mask is_free, Doubles X[3],
                       Totals *totals) {
  const int64_t stride = args->layout.all_points;
  const PointNormal normal = load_normal(&args->at, stride, track->point);
  const DampedPoint damped =
      damp_point(&args->at, stride, track->point, &normal, args->move.lambda);
  const Doubles zero = splat64(0);
  Doubles step[3];
  Doubles decrease = zero;
  if (args->move.point_step) {
    UNROLLED (i, 3) step[i] = load_at64(args->move.point_step + i * stride, track->point);
  } else {
    Reals y[4];
    gather((const Real *)args->at.points + AT_POINT_STEP, POINT_RECORD, track->point, 4, y);
    UNROLLED (i, 3) step[i] = -damped.z[i] - widen(y[i]);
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

  Doubles moved[3] = {X[0], X[1], X[2]};
  if (args->from.poses || args->tuning[0] == 0)
    UNROLLED (i, 3) moved[i] += step[i];
  else
    step_with_anchor(args, anchor_of(args, track), step, moved);
  UNROLLED (i, 3) X[i] = choose64(is_free, moved[i], X[i]);
}

/* Proposes a Gauss-Newton step for the points alone; returns the lanes where it is worth trying. */
DEVICE Mask propose_refinement(const ScenePass *args, const Track *track, const TrackState *state,
                               Mask may_move, Doubles X[3]) {
  const DampedPoint damped = damp_point(&args->at, args->layout.all_points, track->point,
                                        &state->normal, args->move.lambda * args->tuning[3]);
  const Mask worth =
      may_move & below64(args->tuning[2] * state->cost, 0.5 * DOT3(state->normal.g, damped.z));
  if (!any_lane(worth)) return worth;
  Doubles centre[4];
  Doubles offset[3];
  Doubles step[3];
  gather64(args->to.views + AT_CENTRE, STATE_SIZE, anchor_of(args, track), 4, centre);
  UNROLLED (i, 3) {
    offset[i] = X[i] - centre[i];
    step[i] = -damped.z[i];
  }
  const Doubles factor = inverse_distance_factor(offset, step, args->tuning[1]);
  UNROLLED (i, 3) X[i] = choose64(worth, X[i] + factor * step[i], X[i]);
  return worth;
}

SUMMING_KERNEL(evaluate, TEAMS, GENERAL_LENS ? 3 : 4) {
  const int64_t stride = args->layout.all_points;
  const Track track = track_of(&args->layout, index);
  const Mask is_free = free_points(args, &track);
  Doubles X[3];
  UNROLLED (i, 3) X[i] = load_at64(args->from.points + i * stride, track.point);
  if (args->move.step) step_point(args, &track, is_free, X, totals);

  /* A refinement that raises its point's cost is taken back, and that point is left alone. */
  TrackState state;
  Doubles before[3] = {X[0], X[1], X[2]};
  Doubles cost_before = splat64(0);
  Mask tried = splat_index(0);
  Mask may_move = is_free;
  for (int left = args->move.point_iterations;;) {
    state = evaluate_track(args, &track, X);
    const Mask worse = tried & (below64(state.cost, cost_before) == 0);
    if (any_lane(worse)) {
      UNROLLED (i, 3) X[i] = choose64(worse, before[i], X[i]);
      may_move &= worse == 0;
      tried = splat_index(0);
      continue;
    }
    if (left-- == 0) break;
    UNROLLED (i, 3) before[i] = X[i];
    cost_before = state.cost;
    tried = propose_refinement(args, &track, &state, may_move, X);
    if (!any_lane(tried)) break;
  }

  if (any_lane(is_free == 0)) {
    UNROLLED (i, 6) state.normal.C[i] = choose64(is_free, state.normal.C[i], splat64(0));
    UNROLLED (i, 3) state.normal.g[i] = choose64(is_free, state.normal.g[i], splat64(0));
  }
  store_normal(&args->at, stride, &track, &state.normal);
  UNROLLED (i, 3) {
    if (args->move.step) store_at64(args->to.points + i * stride, track.point, track.leads, X[i]);
    raise_to_lanes(&totals->peak[1], state.nearness * magnitude64(X[i] - args->at.origin[i]));
  }
  add_lanes(&totals->sum[0], choose64(track.leads, state.cost, splat64(0)));
}

FINISH(evaluate) {
  Report *report = args->report;
  report->cost = totals->sum[0];
  report->reach = totals->peak[1];
  if (!args->move.step) return;
  report->points.decrease = totals->sum[1];
  report->points.step_square = totals->sum[2];
  report->points.parameter_square = totals->sum[3];
  report->points.gradient = totals->peak[0];
}
