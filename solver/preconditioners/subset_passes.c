#include "scene/point_block.h"

#include "preconditioners/subset.h"

DEFINE_FACTOR_PRODUCTS(apply_subset_factor, solve_subset_point, double)

/* Copies the positions from `in`, and here alone `out` is in the subset's order. */
KERNEL(gather_subset_points, ITEMS) {
  UNROLLED (i, 3)
    args->out[i * args->all_points + index] = args->in[i * args->all_points + args->places[index]];
}

/* The damping is that of the whole scene. */
KERNEL(damp_subset_points, TEAMS) {
  const int64_t stride = args->all_points;
  const Indices wanted = (int32_t)(index * LANES) + lane_numbers();
  const Mask exists = wanted < (int32_t)args->points;
  const Indices point = choose_index(exists, wanted, splat_index(0));
  const Indices place = load_at_index(args->places, point);
  const PointNormal whole = load_normal(&args->whole, stride, place);
  const Mask is_free = is_free_point(&whole);
  PointNormal part = load_normal(&args->part, stride, point);
  Doubles damping[3];
  point_damping(&args->whole, stride, place, &whole, args->lambda, damping);
  UNROLLED (i, 3) part.C[lower_at(i, i)] += choose64(is_free, damping[i], splat64(0));
  UNROLLED (i, 6) store_at64(args->damped_normals + i * stride, point, exists, part.C[i]);
}

/* Puts t = C^-1 r into the point's record, and into `out` with its scale. */
KERNEL(start_subset_points, ITEMS) {
  const int64_t place = args->places[index];
  double L[FACTOR_SIZE];
  double unit[3];
  double r[3];
  double t[3];
  UNROLLED (i, FACTOR_SIZE) L[i] = point_factor_entry(&args->part, index, i);
  UNROLLED (i, 3) {
    unit[i] = 1 / args->whole.point_scale[i * args->all_points + place];
    r[i] = unit[i] * args->in[args->size + i * args->points + place];
  }
  solve_subset_point(L, r, t);
  UNROLLED (i, 3) {
    ((Real *)args->part.points)[index * POINT_RECORD + AT_POINT_STEP + i] = (Real)t[i];
    args->out[args->size + i * args->points + place] = L[0] == 0 ? r[i] : unit[i] * t[i];
  }
}

KERNEL(add_subset_blocks, ITEMS) { args->out[index] += args->in[index]; }

KERNEL(finish_subset_points, ITEMS) {
  const int64_t place = args->places[index];
  UNROLLED (i, 3)
    args->out[args->size + i * args->points + place] -=
        ((const Real *)args->part.points)[index * POINT_RECORD + AT_POINT_STEP + i] /
        args->whole.point_scale[i * args->all_points + place];
}
