#include "scene/point_block.h"

#include "linear/cgnr.h"

DEFINE_FACTOR_PRODUCTS(apply_cgnr_factor, solve_cgnr_point, double)

/* As with the blocks, a held point has a zero column and the damping 1. */
KERNEL(prepare_cgnr_points, TEAMS) {
  const int32_t count = (int32_t)args->points;
  const Indices wanted = (int32_t)(index * LANES) + lane_numbers();
  const Mask exists = wanted < count;
  const Indices point = choose_index(exists, wanted, splat_index(count - 1));
  const PointNormal normal = load_normal(&args->at, args->all_points, point);
  const Mask is_free = is_free_point(&normal);
  Doubles damping[3];
  point_damping(&args->at, args->all_points, point, &normal, args->lambda, damping);
  UNROLLED (i, 3) {
    const int64_t first = i * args->points;
    const Doubles scale = choose64(
        is_free, load_at64(args->at.point_scale + i * args->all_points, point), splat64(0));
    store_at64(args->scale + first, point, exists, scale);
    store_at64(args->rhs + first, point, exists, -scale * normal.g[i]);
    store_at64(args->damping + first, point, exists,
               choose64(is_free, scale * scale * damping[i], splat64(1)));
  }
}

/* The factors are of the blocks before their scaling. */
KERNEL(solve_cgnr_points, ITEMS) {
  double L[FACTOR_SIZE];
  double unit[3];
  double r[3];
  double z[3];
  UNROLLED (i, FACTOR_SIZE) L[i] = point_factor_entry(&args->at, index, i);
  UNROLLED (i, 3) {
    unit[i] = 1 / args->at.point_scale[i * args->all_points + index];
    r[i] = unit[i] * args->in[i * args->points + index];
  }
  solve_cgnr_point(L, r, z);
  UNROLLED (i, 3) args->out[i * args->points + index] = L[0] == 0 ? r[i] : unit[i] * z[i];
}

KERNEL(unscale_cgnr_points, ITEMS) {
  UNROLLED (i, 3) {
    const int64_t at = i * args->points + index;
    args->out[i * args->all_points + index] = args->scale[at] * args->in[at];
  }
}
