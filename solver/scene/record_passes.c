/* Filling the records that products read, and stepping the views. */
#include "scene/point_block.h"
#include "scene/product_records.h"
#include "scene/scene_passes.h"

/* Adding (dw, dt) to a pose is the step w = J dw, v = dt + t x w, with J the left Jacobian. An
 * entry that overflows, as an unobserved view's may, becomes the identity's. */
DEVICE void find_map(const double *pose, double *map) {
  UNROLLED (j, 3) {
    const double unit[3] = {j == 0 ? 1.0 : 0, j == 1 ? 1.0 : 0, j == 2 ? 1.0 : 0};
    double w[3];
    double v[3];
    apply_left_jacobian(pose, unit, w);
    CROSS(v, pose + 3, w);
    UNROLLED (i, 3) {
      map[i * POSE_SIZE + j] = isfinite(w[i]) ? w[i] : unit[i];
      map[(3 + i) * POSE_SIZE + j] = isfinite(v[i]) ? v[i] : 0;
      map[i * POSE_SIZE + 3 + j] = 0;
      map[(3 + i) * POSE_SIZE + 3 + j] = unit[i];
    }
  }
}

/* In all lanes alike, so as to round as an evaluation does. */
KERNEL(round_views, ITEMS) {
  const Linearization *at = &args->at;
  Doubles state[AT_STEP];
  Reals view[AT_STEP];
  Reals low[3];
  Real record[AT_STEP];
  UNROLLED (i, AT_STEP) state[i] = splat64(args->from.views[index * STATE_SIZE + i]);
  round_view(state, view);
  round_position(at->origin, state + AT_CENTRE, view + AT_CENTRE, low);
  UNROLLED (i, AT_STEP) ((Real *)at->views)[index * RECORD_SIZE + i] = record[i] = LANE(view[i], 0);
  if (at->view_lows)
    UNROLLED (i, 3) ((Real *)at->view_lows)[index * LOW_RECORD + i] = LANE(low[i], 0);
  if (!GENERAL_LENS) fold_view(at, (int32_t)index, record);
  if (args->blocks.maps)
    find_map(args->from.poses + index * POSE_SIZE,
             args->blocks.maps + index * POSE_SIZE * POSE_SIZE);
}

KERNEL(set_view_steps, ITEMS) {
  const int32_t view = (int32_t)(index / WIDTH);
  const int entry = (int)(index % WIDTH);
  const Real own = (Real)view_step(&args->blocks, args->move.step, view, entry);
  const Real partners = (Real)view_step(&args->blocks, args->move.step, view, partner_of(entry));
  *in_product_record(&args->at, view, PRODUCT_AT_STEP + entry) =
      folded_step(fold_of(&args->at, view), entry, own, partners);
}

KERNEL(damp_points, TEAMS) {
  const int64_t stride = args->layout.all_points;
  const int32_t count = (int32_t)args->layout.points;
  const Indices wanted = (int32_t)(index * LANES) + lane_numbers();
  const Mask exists = wanted < count;
  const Indices point = choose_index(exists, wanted, splat_index(count - 1));
  const PointNormal normal = load_normal(&args->at, stride, point);
  Doubles position[3];
  UNROLLED (i, 3) position[i] = load_at64(args->from.points + i * stride, point);
  record_point(&args->at, stride, point, exists, position, &normal, args->move.lambda);
}

KERNEL(scale_points, ITEMS) {
  const int64_t stride = args->layout.all_points;
  UNROLLED (i, 3)
    args->at.point_scale[i * stride + index] =
        1 / (1 + sqrt(args->at.normals[lower_at(i, i) * stride + index]));
}

/* All that stepping a view reads. A load after a store would wait for those before it. */
typedef struct ViewMove {
  double state[STATE_SIZE], pose[POSE_SIZE];
  double step[WIDTH];
  double damping_terms[WIDTH]; /* each entry's part of the decrease */
  bool counts_lens;            /* in the totals: of the views that share it, the first does */
} ViewMove;

DEVICE ViewMove fetch_view_move(const ScenePass *args, int64_t view) {
  const Blocks *blocks = &args->blocks;
  const int64_t owner = blocks->owners[view];
  ViewMove own;
  own.counts_lens = view == 0 || blocks->owners[view - 1] != owner;
  UNROLLED (i, STATE_SIZE) own.state[i] = args->from.views[view * STATE_SIZE + i];
  UNROLLED (i, POSE_SIZE)
    own.pose[i] = args->from.poses ? args->from.poses[view * POSE_SIZE + i] : own.state[1 + i];
  UNROLLED (i, WIDTH) {
    const int64_t at = (i < POSE_SIZE ? view : owner) * WIDTH + i;
    const double x = args->move.step[at];
    own.step[i] = blocks->scale[at] * x;
    own.damping_terms[i] = 0.5 * args->move.damping[at] * x * x;
  }
  return own;
}

DEVICE void step_pose(const ScenePass *args, int64_t view, const ViewMove *own, Totals *totals) {
  const double *from = own->state;
  double *to = args->to.views + view * STATE_SIZE;
  double pose[POSE_SIZE];
  double square = 0;
  double size = 0;
  UNROLLED (i, POSE_SIZE) {
    square += own->step[i] * own->step[i];
    size += own->pose[i] * own->pose[i];
    pose[i] = own->pose[i] + own->step[i];
    if (args->to.poses) args->to.poses[view * POSE_SIZE + i] = pose[i];
  }
  totals->sum[1] += square;
  if (square != 0) totals->sum[2] += size; /* what is held or unobserved does not count */
  double frame[FRAME_SIZE];
  if (args->to.poses) {
    frame_of_pose(pose, frame);
  } else {
    double turn[4];
    double shift[3];
    quaternion_of(own->step, turn);
    compose_rotations(turn, from, frame);
    unrotate_vector(frame, own->step + 3, shift);
    UNROLLED (i, 3) frame[AT_CENTRE + i] = from[AT_CENTRE + i] - shift[i];
  }
  UNROLLED (i, FRAME_SIZE) to[i] = square == 0 ? from[i] : frame[i];
  if (GENERAL_LENS) to[AT_KIND] = from[AT_KIND];
}

SUMMING_KERNEL(step_views, HEAVY_ITEMS) {
  const ViewMove own = fetch_view_move(args, index);
  const double *from = own.state + AT_LENS;
  double *to = args->to.views + index * STATE_SIZE + AT_LENS;
  UNROLLED (i, WIDTH)
    if (i < POSE_SIZE || own.counts_lens) totals->sum[0] += own.damping_terms[i];
  step_pose(args, index, &own, totals);
  UNROLLED (i, STATE_SIZE - AT_LENS) {
    const double step = i < LENS_SIZE ? own.step[POSE_SIZE + i] : 0;
    to[i] = from[i] + step;
    if (!own.counts_lens || step == 0) continue;
    totals->sum[1] += step * step;
    totals->sum[2] += from[i] * from[i];
  }
}

FINISH(step_views) {
  args->report->views.decrease = totals->sum[0];
  args->report->views.step_square = totals->sum[1];
  args->report->views.parameter_square = totals->sum[2];
}
