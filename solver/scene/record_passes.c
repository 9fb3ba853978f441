/* Filling the records that products read, and stepping the views. */
#include "scene/point_block.h"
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

KERNEL(round_views, ITEMS) {
  const double *state = args->from.views + index * STATE_SIZE;
  Real *record = (Real *)args->at.views + index * RECORD_SIZE;
  UNROLLED (i, AT_STEP) {
    const int axis = i - AT_CENTRE;
    const bool is_centre = axis >= 0 && axis < 3;
    const double value = is_centre ? state[i] - args->at.origin[axis] : state[i];
    record[i] = (Real)value;
    if (is_centre && args->at.view_lows)
      ((Real *)args->at.view_lows)[index * LOW_RECORD + axis] = (Real)(value - (Real)value);
  }
  if (args->blocks.maps)
    find_map(args->from.poses + index * POSE_SIZE,
             args->blocks.maps + index * POSE_SIZE * POSE_SIZE);
}

KERNEL(set_view_steps, ITEMS) {
  const int64_t view = index / WIDTH;
  const int entry = (int)(index % WIDTH);
  ((Real *)args->at.views)[view * RECORD_SIZE + AT_STEP + entry] =
      (Real)view_step(&args->blocks, args->move.step, view, entry);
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

/* Counts one block's entries from `first` to `end` towards the damping's part of the decrease. */
DEVICE void add_damping_term(const Move *move, int64_t block, int first, int end, Totals *totals) {
  for (int64_t i = block * WIDTH + first; i < block * WIDTH + end; i++)
    totals->sum[0] += 0.5 * move->damping[i] * move->step[i] * move->step[i];
}

DEVICE void step_pose(const ScenePass *args, int64_t view, Totals *totals) {
  const double *from = args->from.views + view * STATE_SIZE;
  double *to = args->to.views + view * STATE_SIZE;
  double step[POSE_SIZE];
  double pose[POSE_SIZE];
  double square = 0;
  double size = 0;
  UNROLLED (i, POSE_SIZE) {
    step[i] = args->blocks.scale[view * WIDTH + i] * args->move.step[view * WIDTH + i];
    square += step[i] * step[i];
    pose[i] = args->from.poses ? args->from.poses[view * POSE_SIZE + i] : from[1 + i];
    size += pose[i] * pose[i];
    if (args->to.poses) args->to.poses[view * POSE_SIZE + i] = pose[i] += step[i];
  }
  totals->sum[1] += square;
  if (square != 0) totals->sum[2] += size; /* what is held or unobserved does not count */
  double frame[FRAME_SIZE];
  if (args->to.poses) {
    frame_of_pose(pose, frame);
  } else {
    double turn[4];
    double shift[3];
    quaternion_of(step, turn);
    compose_rotations(turn, from, frame);
    unrotate_vector(frame, step + 3, shift);
    UNROLLED (i, 3) frame[AT_CENTRE + i] = from[AT_CENTRE + i] - shift[i];
  }
  UNROLLED (i, FRAME_SIZE) to[i] = square == 0 ? from[i] : frame[i];
  if (GENERAL_LENS) to[AT_KIND] = from[AT_KIND];
}

SUMMING_KERNEL(step_views, HEAVY_ITEMS) {
  const Blocks *blocks = &args->blocks;
  const double *from = args->from.views + index * STATE_SIZE + AT_LENS;
  double *to = args->to.views + index * STATE_SIZE + AT_LENS;
  const int64_t owner = blocks->owners[index];
  const bool counts_lens = index == 0 || blocks->owners[index - 1] != owner;
  step_pose(args, index, totals);
  UNROLLED (i, STATE_SIZE - AT_LENS) {
    const double step =
        i < LENS_SIZE ? view_step(blocks, args->move.step, index, POSE_SIZE + i) : 0;
    to[i] = from[i] + step;
    if (!counts_lens || step == 0) continue;
    totals->sum[1] += step * step;
    totals->sum[2] += from[i] * from[i];
  }
  add_damping_term(&args->move, index, 0, POSE_SIZE, totals);
  if (counts_lens) add_damping_term(&args->move, owner, POSE_SIZE, WIDTH, totals);
}

FINISH(step_views) {
  args->report->views.decrease = totals->sum[0];
  args->report->views.step_square = totals->sum[1];
  args->report->views.parameter_square = totals->sum[2];
}
