/* The stage of the fused CG loop that updates the blocks of unknowns, a warp for each.
 *
 * A shared lens takes sums from all its views and hands its step to them all, which is too much for
 * one multiprocessor. So every thread block keeps its own copy of the main lenses, the most shared
 * ones. It adds up its own runs for them, and hands their step to its share of the views. */
#pragma once

#include "linear/fused_cg.h"
#include "scene/walk.h"

enum { FUSED_THREADS = REAL_IS_DOUBLE || GENERAL_LENS ? 512 : 768 };
enum { FUSED_WARPS = FUSED_THREADS / LANES, CG_SUMS = 3, WARP_GROUPS = LANES / WIDTH };
enum { MAIN_LENSES = LANES / MAX_INTRINSICS };

/* CG's vectors in one entry. */
struct CgEntry {
  double x, p, q, r, z;
};

/* In shared memory. Sums have a lane for each lens and intrinsic. */
struct MainLenses {
  double sums[FUSED_WARPS][LANES];
  CgEntry entries[MAIN_LENSES][WIDTH];
  Real steps[MAIN_LENSES][WIDTH];
};

/* Consecutive work goes to different multiprocessors. */
DEVICE int warp_number() { return threadIdx.x / LANES; }
DEVICE int64_t first_work() { return warp_number() * gridDim.x + blockIdx.x; }
DEVICE int64_t work_stride() { return gridDim.x * FUSED_WARPS; }

DEVICE int main_lens_count(const FusedCg *args) {
  return (int)min(args->blocks.count - args->blocks.views, (int64_t)MAIN_LENSES);
}

/* The lanes from WIDTH on repeat the first. */
DEVICE int own_entry() { return lane_numbers() < WIDTH ? lane_numbers() : 0; }

/* The lane below WIDTH that has an entry gets that entry's sum over the partials from `first` on,
 * `stride` groups apart. */
DEVICE double add_partials(const FusedCg *args, int64_t first, int64_t end, int stride) {
  enum { IN_FLIGHT = 8 };
  const Real *partials = (const Real *)args->pass.partials;
  const int lane = lane_numbers();
  const int apart = stride * WARP_GROUPS * WIDTH;
  double sum = 0;
  if (lane < WARP_GROUPS * WIDTH)
    for (int64_t at = first * WIDTH + lane; at < end * WIDTH; at += IN_FLIGHT * apart) {
      Real values[IN_FLIGHT];
      UNROLLED (i, IN_FLIGHT)
        values[i] = at + i * apart < end * WIDTH ? partials[at + i * apart] : 0;
      UNROLLED (i, IN_FLIGHT) sum += values[i];
    }
  double total = sum;
  UNROLLED (group, WARP_GROUPS - 1) total += __shfl_down_sync(ALL_LANES, sum, (group + 1) * WIDTH);
  return total;
}

/* Takes CG's step in one block, given its part of S z, and preconditions the new residual. Adds to
 * r'z, z'D z and z'q. Returns the views' next step: z, or x once CG has stopped. */
DEVICE double advance_block(const FusedCg *args, const Progress *progress, int64_t block,
                            double product, CgEntry *own, double sums[CG_SUMS]) {
  const int entry = own_entry();
  const int64_t at = block * WIDTH + entry;
  const double scale = args->blocks.scale[at];
  const double damping = args->vectors.damping[at];
  if (progress->iterations) {
    own->p = own->z + progress->beta * own->p;
    own->q = scaled(scale, product) + damping * own->z + progress->beta * own->q;
    if (progress->alpha != 0) own->x += progress->alpha * own->p;
    own->r -= progress->alpha * own->q;
  } else {
    *own = CgEntry{0, 0, 0, args->rhs[at], 0};
  }
  double half = 0, z = 0;
  UNROLLED (j, WIDTH) {
    const double other = __shfl_sync(ALL_LANES, own->r, j);
    if (j <= entry) half += factor_entry(args->factors, block, entry, j) * other;
  }
  UNROLLED (j, WIDTH) {
    const double other = __shfl_sync(ALL_LANES, half, j);
    if (j >= entry) z += factor_entry(args->factors, block, j, entry) * other;
  }
  own->z = z = (Real)z;
  if (lane_numbers() < WIDTH) {
    sums[0] += own->r * z;
    sums[1] += z * damping * z;
    sums[2] += z * own->q;
  }
  return scale * (progress->stopped ? own->x : z);
}

/* The same for a block whose vectors are in global memory. */
DEVICE double update_block(const FusedCg *args, const Progress *progress, int64_t block,
                           double product, double sums[CG_SUMS]) {
  const CgVectors *v = &args->vectors;
  const int64_t at = block * WIDTH + own_entry();
  CgEntry own = {};
  if (progress->iterations) own = CgEntry{v->x[at], v->p[at], v->q[at], v->r[at], v->z[at]};
  const double step = advance_block(args, progress, block, product, &own, sums);
  if (lane_numbers() < WIDTH)
    v->x[at] = own.x, v->p[at] = own.p, v->q[at] = own.q, v->r[at] = own.r, v->z[at] = own.z;
  return step;
}

DEVICE Real *step_in_record(const FusedCg *args, int64_t view) {
  return (Real *)args->pass.at.views + view * RECORD_SIZE + AT_STEP;
}

DEVICE void hand_lens_step(const FusedCg *args, int64_t first_view, int64_t end, int64_t stride,
                           const Real *step) {
  for (int64_t view = first_view; view < end; view += stride)
    UNROLLED (j, LENS_SIZE) step_in_record(args, view)[POSE_SIZE + j] = step[POSE_SIZE + j];
}

/* After the pass by view: this lane's sum over the runs that its warp has just stored. */
DEVICE double add_own_runs(const FusedCg *args) {
  const Layout *layout = &args->pass.layout;
  const int lens = lane_numbers() / LENS_SIZE;
  __syncwarp();
  if (lens >= main_lens_count(args)) return 0;
  const int32_t begin = args->blocks.shared_starts[lens],
                end = args->blocks.shared_starts[lens + 1];
  const Real *partials = (const Real *)args->pass.partials + POSE_SIZE + lane_numbers() % LENS_SIZE;
  double sum = 0;
#pragma unroll 4
  for (int64_t index = first_work(); index < layout->runs; index += work_stride()) {
    const Run run = layout->run[index];
    const Real value = partials[(int64_t)run.partial * WIDTH];
    sum += run.view >= begin && run.view < end ? value : 0;
  }
  return sum;
}

DEVICE double add_warps(const MainLenses *lenses, int lane) {
  double sum = 0;
  UNROLLED (warp, FUSED_WARPS) sum += lenses->sums[warp][lane];
  return sum;
}

/* The last warps have the fewest views to update. Only the first thread block's copy counts. */
DEVICE void update_main_lenses(const FusedCg *args, const Progress *progress, MainLenses *lenses,
                               double sums[CG_SUMS]) {
  const int lens = FUSED_WARPS - 1 - warp_number();
  if (lens >= main_lens_count(args)) return;
  const int entry = own_entry();
  const int64_t block = args->blocks.views + lens;
  const bool has_product = progress->iterations && entry >= POSE_SIZE;
  const double product = has_product ? add_warps(lenses, lens * LENS_SIZE + entry - POSE_SIZE) : 0;
  const bool has_entry = lane_numbers() < WIDTH;
  CgEntry own = progress->iterations && has_entry ? lenses->entries[lens][entry] : CgEntry{};
  double own_sums[CG_SUMS] = {};
  const double step = advance_block(args, progress, block, product, &own, own_sums);
  if (has_entry) {
    lenses->entries[lens][entry] = own;
    lenses->steps[lens][entry] = (Real)step;
  }
  if (has_entry && blockIdx.x == 0) {
    args->vectors.x[block * WIDTH + entry] = own.x;
    UNROLLED (i, CG_SUMS) sums[i] += own_sums[i];
  }
  __syncwarp();
  const int32_t *starts = args->blocks.shared_starts + lens;
  hand_lens_step(args, starts[0] + lane_numbers() * gridDim.x + blockIdx.x, starts[1],
                 LANES * gridDim.x, lenses->steps[lens]);
}

/* A thread block takes each of the other shared lenses. */
DEVICE void update_other_lenses(const FusedCg *args, const Progress *progress,
                                double sums[CG_SUMS]) {
  __shared__ double by_warp[FUSED_WARPS][WIDTH];
  __shared__ Real steps[WIDTH];
  const int lane = lane_numbers(), warp = warp_number();
  const uint32_t *partials = args->pass.layout.view_partials;
  const int64_t shared = args->blocks.count - args->blocks.views;
  for (int64_t i = MAIN_LENSES + gridDim.x - 1 - blockIdx.x; i < shared; i += gridDim.x) {
    const int32_t *starts = args->blocks.shared_starts + i;
    const int64_t end = progress->iterations ? partials[starts[1]] : 0;
    double product = add_partials(args, partials[starts[0]] + warp * WARP_GROUPS, end, FUSED_WARPS);
    if (lane < WIDTH) by_warp[warp][lane] = product;
    __syncthreads();
    if (warp == 0) {
      if (lane < WIDTH)
        UNROLLED (other, FUSED_WARPS - 1) product += by_warp[other + 1][lane];
      const double step = update_block(args, progress, args->blocks.views + i, product, sums);
      if (lane < WIDTH) steps[lane] = (Real)step;
    }
    __syncthreads();
    hand_lens_step(args, starts[0] + threadIdx.x, starts[1], FUSED_THREADS, steps);
  }
}

DEVICE void update_blocks(const FusedCg *args, const Progress *progress, MainLenses *lenses,
                          double sums[CG_SUMS]) {
  const uint32_t *partials = args->pass.layout.view_partials;
  for (int64_t view = first_work(); view < args->blocks.views; view += work_stride()) {
    const double product =
        add_partials(args, partials[view], progress->iterations ? partials[view + 1] : 0, 1);
    const double step = update_block(args, progress, view, product, sums);
    if (lane_numbers() < (view < args->blocks.shared_views ? (int)POSE_SIZE : (int)WIDTH))
      step_in_record(args, view)[lane_numbers()] = (Real)step;
  }
  update_main_lenses(args, progress, lenses, sums);
  update_other_lenses(args, progress, sums);
}
