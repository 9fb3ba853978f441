/* The coarse space's basis P, and products with it. */
#include "backend/kernel.h"

#include "model/rotation.h"
#include "preconditioners/two_grid.h"

KERNEL(place_anchors, HEAVY_ITEMS) {
  const Members *members = &args->space.members;
  const double *centres = args->parameters.views + AT_CENTRE;
  Anchor anchor = {{0, 0, 0}, 0};
  for (int32_t i = members->starts[index]; i < members->starts[index + 1]; i++)
    UNROLLED (axis, 3) {
      const double coordinate = centres[(int64_t)members->nodes[i] * STATE_SIZE + axis];
      if (i == members->starts[index]) anchor.centre[axis] = coordinate;
      if (coordinate != anchor.centre[axis]) anchor.scaling = 1;
    }
  args->space.anchors[index] = anchor;
}

/* Turns a step into the pose's entries that give it. The map is [J 0; T I]. */
DEVICE void unmap_step(const double *map, double step[POSE_SIZE]) {
  double inverse[3][3]; /* by column, times the determinant */
  UNROLLED (i, 3) CROSS(inverse[i], map + (i + 1L) % 3 * POSE_SIZE, map + (i + 2L) % 3 * POSE_SIZE);
  const double determinant = DOT3(map, inverse[0]);
  double turn[3];
  UNROLLED (i, 3)
    turn[i] =
        (inverse[0][i] * step[0] + inverse[1][i] * step[1] + inverse[2][i] * step[2]) / determinant;
  UNROLLED (i, 3) {
    step[i] = turn[i];
    step[3 + i] -= DOT3(map + (3L + i) * POSE_SIZE, turn);
  }
}

/* The points' motion u x (X - o) + t + s (X - o) looks to a view like the step R u, R (u x d + t +
 * s d), with d from the anchor o to its centre. An intrinsic in pixels changes by a common share,
 * which keeps the ambiguity between focal length and depth in the space. */
KERNEL(span_modes, HEAVY_ITEMS) {
  const CoarseSpace *space = &args->space;
  const int64_t view = index / MODES;
  const int mode = (int)(index % MODES);
  if (space->seers[view] == space->aggregates) return;
  const double *state = args->parameters.views + view * STATE_SIZE;
  const double *scale = args->blocks.scale + view * WIDTH;
  double *column = space->basis + view * WIDTH * MODES + mode;
  if (mode >= SIMILARITY_MODES) {
    const int64_t lens = mode - SIMILARITY_MODES;
    const double value = state[AT_LENS + lens];
    const double unit = scale[POSE_SIZE + lens];
    const double weight = unit == 0 ? 0 : fabs(value) > 1 ? value : 1;
    space->lens_weights[view * LENS_WEIGHT_RECORD + lens] = weight;
    column[(POSE_SIZE + lens) * MODES] = unit == 0 ? 0 : weight / unit;
    return;
  }
  const Anchor anchor = space->anchors[space->seers[view]];
  double turn[3];
  double offset[3];
  double shift[3];
  double step[POSE_SIZE];
  UNROLLED (i, 3) {
    turn[i] = mode == i;
    offset[i] = state[AT_CENTRE + i] - anchor.centre[i];
  }
  CROSS(shift, turn, offset);
  UNROLLED (i, 3) shift[i] += mode == POSE_SIZE ? offset[i] : (double)(mode == 3 + i);
  rotate_vector(state, turn, step);
  rotate_vector(state, shift, step + 3);
  if (args->blocks.maps) unmap_step(args->blocks.maps + view * POSE_SIZE * POSE_SIZE, step);
  /* An unobserved view may be so far out that its frame is no number. */
  UNROLLED (i, POSE_SIZE)
    column[(int64_t)i * MODES] = scale[i] == 0 || isnan(step[i]) ? 0 : step[i] / scale[i];
}

KERNEL(restrict_residual, TEAMS) {
  const int32_t *starts = args->members.starts + index / MODES;
  const int64_t end = (int64_t)starts[1] * WIDTH;
  const Indices lanes = lane_numbers();
  Doubles sums = splat64(0);
  EACH_LANE (lane) {
    double sum = 0;
    for (int64_t i = (int64_t)starts[0] * WIDTH + LANE(lanes, lane); i < end; i += LANES) {
      const int64_t entry = (int64_t)args->members.nodes[i / WIDTH] * WIDTH + i % WIDTH;
      sum += args->basis[entry * MODES + index % MODES] * args->r[entry];
    }
    LANE(sums, lane) = sum;
  }
  const double total = team_sum64(sums);
  if (is_first_lane()) args->residual[index] = total;
}

KERNEL(combine_grids, ITEMS) {
  const int64_t block = index / WIDTH;
  const int entry = (int)(index % WIDTH);
  double z = 0;
  if (block < args->views) {
    const double *correction = args->correction + (int64_t)args->seers[block] * MODES;
    UNROLLED (mode, MODES) z += args->basis[index * MODES + mode] * correction[mode];
  }
  UNROLLED (i, WIDTH) {
    double half = 0;
    UNROLLED (j, i + 1)
      half += factor_entry(args->factors, block, i, j) * args->r[block * WIDTH + j];
    /* A branch past the rows above `entry` would make each row wait for the last. */
    const double term = factor_entry(args->factors, block, i, entry < i ? entry : i) * half;
    z += i < entry ? 0 : term;
  }
  args->z[index] = z;
}
