/* The stage of the fused CG loop that updates the blocks of unknowns, a warp for each.
 *
 * A shared lens takes sums from all its views and hands its step to them all, which is too much for
 * one multiprocessor. So every thread block keeps its own copy of the main lenses, the most shared
 * ones. It adds up its own runs for them, and hands their step to its share of the views. */
#pragma once

#include "linear/fused_cg.h"
#include "scene/product_records.h"

/* As many as leave each thread the registers that it needs. */
enum { MOST_FUSED_WARPS = GENERAL_LENS ? (REAL_IS_DOUBLE ? 12 : 16) : (REAL_IS_DOUBLE ? 16 : 24) };
enum { LEAST_FUSED_WARPS = 8 };
enum { CG_SUMS = 3, WARP_GROUPS = LANES / WIDTH };
enum { MAIN_LENSES = LANES / MAX_INTRINSICS };

/* CG's vectors in one entry. */
struct CgEntry {
  double x, p, q, r, z;
};

/* In shared memory. Sums have a lane for each lens and intrinsic. */
struct MainLenses {
  double sums[MOST_FUSED_WARPS][LANES];
  CgEntry entries[MAIN_LENSES][WIDTH];
  Real steps[MAIN_LENSES][WIDTH];
};

DEVICE int warp_number() { return thread_number() / LANES; }
DEVICE int warp_count() { return blockDim.x / LANES; }

/* Consecutive work goes to different multiprocessors. */
DEVICE int first_work() { return warp_number() * gridDim.x + blockIdx.x; }
DEVICE int work_stride() { return gridDim.x * warp_count(); }

DEVICE int main_lens_count(const FusedCg *args) {
  return (int)min(args->blocks.count - args->blocks.views, (int64_t)MAIN_LENSES);
}

/* The lanes from WIDTH on repeat the first. */
DEVICE int own_entry() {
  const int lane = thread_number() % LANES;
  return lane < WIDTH ? lane : 0;
}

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

/* One entry's part of all that updating a block reads. It is fetched in one go, and can be before
 * CG's step length is known. */
struct BlockEntry {
  CgEntry own;
  double product; /* of S z */
  double scale, damping;
  Real row[WIDTH], column[WIDTH]; /* of the preconditioner's factor; 0 above its diagonal */
  Fold fold;                      /* of its view; a shared lens takes that of its first */
};

DEVICE void fetch_factor(BlockFactors factors, int64_t block, BlockEntry *into) {
  const int entry = own_entry();
  UNROLLED (j, WIDTH) {
    into->row[j] = j <= entry ? (Real)factor_entry(factors, block, entry, j) : 0;
    into->column[j] = j >= entry ? (Real)factor_entry(factors, block, j, entry) : 0;
  }
}

/* All but the product. Only `has_begun` reads CG's vectors. */
DEVICE BlockEntry fetch_entry(const FusedCg *args, int64_t block, bool has_begun) {
  const CgVectors *v = &args->vectors;
  const int64_t at = block * WIDTH + own_entry();
  BlockEntry fetched;
  fetched.own = has_begun ? CgEntry{v->x[at], v->p[at], v->q[at], v->r[at], v->z[at]}
                          : CgEntry{0, 0, 0, args->rhs[at], 0};
  fetched.product = 0;
  fetched.scale = args->blocks.scale[at];
  fetched.damping = v->damping[at];
  /* With the format known, the loads have no branches between them. */
  if (args->factors.is_bf16)
    fetch_factor(BlockFactors{args->factors.triangles, true}, block, &fetched);
  else
    fetch_factor(BlockFactors{args->factors.triangles, false}, block, &fetched);
  return fetched;
}

/* The range of a view's partial sums; empty past the last view. */
DEVICE uint2 partials_of(const FusedCg *args, int64_t view) {
  const uint32_t *starts = args->pass.layout.view_partials + view;
  return view < args->blocks.views ? uint2{starts[0], starts[1]} : uint2{};
}

DEVICE BlockEntry fetch_view(const FusedCg *args, int64_t view, uint2 partials, bool has_begun) {
  if (view >= args->blocks.views) return BlockEntry{};
  BlockEntry fetched = fetch_entry(args, view, has_begun);
  fetched.fold = fold_of(&args->pass.at, view);
  if (has_begun) fetched.product = add_partials(args, partials.x, partials.y, 1);
  return fetched;
}

/* Takes CG's step in one block, and preconditions the new residual. Adds to r'z, z'D z and z'q.
 * Returns the views' next step as their records take it: z, or x once CG has stopped. */
DEVICE Real advance_block(const Progress *progress, BlockEntry *entry, double sums[CG_SUMS]) {
  CgEntry *own = &entry->own;
  if (progress->iterations) {
    own->p = own->z + progress->beta * own->p;
    own->q =
        scaled(entry->scale, entry->product) + entry->damping * own->z + progress->beta * own->q;
    if (progress->alpha != 0) own->x += progress->alpha * own->p;
    own->r -= progress->alpha * own->q;
  }
  double half = 0, z = 0;
  UNROLLED (j, WIDTH) half += entry->row[j] * __shfl_sync(ALL_LANES, own->r, j);
  UNROLLED (j, WIDTH) z += entry->column[j] * __shfl_sync(ALL_LANES, half, j);
  own->z = z = (Real)z;
  if (lane_numbers() < WIDTH) {
    sums[0] += own->r * z;
    sums[1] += z * entry->damping * z;
    sums[2] += z * own->q;
  }
  if (progress->stopped) own->x += guessed_move(progress, z, own->p);
  const Real step = (Real)(entry->scale * (progress->stopped ? own->x : z));
  const Real partners = GENERAL_LENS ? 0 : __shfl_sync(ALL_LANES, step, partner_of(own_entry()));
  return folded_step(entry->fold, own_entry(), step, partners);
}

/* The same for a block whose vectors are in global memory. */
DEVICE Real update_block(const FusedCg *args, const Progress *progress, int64_t block,
                         BlockEntry entry, double sums[CG_SUMS]) {
  const CgVectors *v = &args->vectors;
  const int64_t at = block * WIDTH + own_entry();
  const Real step = advance_block(progress, &entry, sums);
  const CgEntry own = entry.own;
  if (lane_numbers() < WIDTH)
    v->x[at] = own.x, v->p[at] = own.p, v->q[at] = own.q, v->r[at] = own.r, v->z[at] = own.z;
  return step;
}

DEVICE Real *step_in_record(const FusedCg *args, int64_t view, int entry) {
  return in_product_record(&args->pass.at, (int32_t)view, PRODUCT_AT_STEP + entry);
}

DEVICE void hand_lens_step(const FusedCg *args, int64_t first_view, int64_t end, int64_t stride,
                           const Real *step) {
  for (int64_t view = first_view; view < end; view += stride)
    UNROLLED (j, LENS_SIZE) *step_in_record(args, view, POSE_SIZE + j) = step[POSE_SIZE + j];
}

/* After the pass by view: this lane's sum over the runs that its warp has just stored. */
DEVICE double add_own_runs(const FusedCg *args) {
  enum { IN_FLIGHT = 6 };
  const Layout *layout = &args->pass.layout;
  const int lens = lane_numbers() / LENS_SIZE;
  __syncwarp();
  if (lens >= main_lens_count(args)) return 0;
  const int32_t begin = args->blocks.shared_starts[lens],
                end = args->blocks.shared_starts[lens + 1];
  const Real *partials = (const Real *)args->pass.partials + POSE_SIZE + lane_numbers() % LENS_SIZE;
  double sum = 0;
  for (int64_t first = first_work(); first < layout->runs; first += IN_FLIGHT * work_stride()) {
    Real values[IN_FLIGHT];
    UNROLLED (i, IN_FLIGHT) {
      const int64_t index = first + i * work_stride();
      const Run run = run_in_turn(layout, min(index, layout->runs - 1));
      const bool counts = index < layout->runs && run.view >= begin && run.view < end;
      values[i] = counts ? partials[(int64_t)run.partial * WIDTH] : 0;
    }
    UNROLLED (i, IN_FLIGHT) sum += values[i];
  }
  return sum;
}

DEVICE double add_warps(const MainLenses *lenses, int lane) {
  double sum = 0;
  UNROLLED (warp, MOST_FUSED_WARPS) sum += warp < warp_count() ? lenses->sums[warp][lane] : 0;
  return sum;
}

/* The last warps have the fewest views to update. Only the first thread block's copy counts. */
DEVICE void update_main_lenses(const FusedCg *args, const Progress *progress, MainLenses *lenses,
                               double sums[CG_SUMS]) {
  const int lens = warp_count() - 1 - warp_number();
  if (lens >= main_lens_count(args)) return;
  const int entry = own_entry();
  const int64_t block = args->blocks.views + lens;
  const bool has_product = progress->iterations && entry >= POSE_SIZE;
  const bool has_entry = lane_numbers() < WIDTH;
  const int32_t *starts = args->blocks.shared_starts + lens;
  const int32_t first_view = starts[0], end = starts[1];
  BlockEntry fetched = fetch_entry(args, block, false);
  fetched.fold = fold_of(&args->pass.at, first_view);
  if (has_product) fetched.product = add_warps(lenses, lens * LENS_SIZE + entry - POSE_SIZE);
  if (progress->iterations && has_entry) fetched.own = lenses->entries[lens][entry];
  double own_sums[CG_SUMS] = {};
  const Real step = advance_block(progress, &fetched, own_sums);
  if (has_entry) {
    lenses->entries[lens][entry] = fetched.own;
    lenses->steps[lens][entry] = step;
  }
  if (has_entry && blockIdx.x == 0) {
    args->vectors.x[block * WIDTH + entry] = fetched.own.x;
    UNROLLED (i, CG_SUMS) sums[i] += own_sums[i];
  }
  __syncwarp();
  hand_lens_step(args, first_view + lane_numbers() * gridDim.x + blockIdx.x, end, LANES * gridDim.x,
                 lenses->steps[lens]);
}

/* A thread block takes each of the other shared lenses. */
DEVICE void update_other_lenses(const FusedCg *args, const Progress *progress,
                                double sums[CG_SUMS]) {
  __shared__ double by_warp[MOST_FUSED_WARPS][WIDTH];
  __shared__ Real steps[WIDTH];
  const int lane = lane_numbers(), warp = warp_number();
  const uint32_t *partials = args->pass.layout.view_partials;
  const int64_t shared = args->blocks.count - args->blocks.views;
  for (int64_t i = MAIN_LENSES + gridDim.x - 1 - blockIdx.x; i < shared; i += gridDim.x) {
    const int32_t *starts = args->blocks.shared_starts + i;
    const int64_t end = progress->iterations ? partials[starts[1]] : 0;
    double product =
        add_partials(args, partials[starts[0]] + warp * WARP_GROUPS, end, warp_count());
    if (lane < WIDTH) by_warp[warp][lane] = product;
    __syncthreads();
    if (warp == 0) {
      if (lane < WIDTH)
        for (int other = 1; other < warp_count(); other++) product += by_warp[other][lane];
      BlockEntry fetched = fetch_entry(args, args->blocks.views + i, progress->iterations);
      fetched.product = product;
      fetched.fold = fold_of(&args->pass.at, starts[0]);
      const Real step = update_block(args, progress, args->blocks.views + i, fetched, sums);
      if (lane < WIDTH) steps[lane] = step;
    }
    __syncthreads();
    hand_lens_step(args, starts[0] + threadIdx.x, starts[1], blockDim.x, steps);
  }
}

/* `entry` is of this warp's first view. */
DEVICE void update_blocks(const FusedCg *args, const Progress *progress, BlockEntry entry,
                          MainLenses *lenses, double sums[CG_SUMS]) {
  for (int64_t view = first_work(); view < args->blocks.views; view += work_stride()) {
    const uint2 next_partials = partials_of(args, view + work_stride());
    const Real step = update_block(args, progress, view, entry, sums);
    if (lane_numbers() < (view < args->blocks.shared_views ? (int)POSE_SIZE : (int)WIDTH))
      *step_in_record(args, view, lane_numbers()) = step;
    entry = fetch_view(args, view + work_stride(), next_partials, progress->iterations);
  }
  update_main_lenses(args, progress, lenses, sums);
  update_other_lenses(args, progress, sums);
}
