/* linear/fused_cg.h. An iteration is three stages with a grid-wide barrier after each: the pass by
 * point, the pass by view, and the update of the blocks, which a warp each does. Every thread block
 * adds up the same partial sums in the same order, and so reaches the same verdict. */
#include "jacobian/products.h"
#include "linear/fused_cg.h"

#include <cooperative_groups.h>

enum { FUSED_THREADS = REAL_IS_DOUBLE || GENERAL_LENS ? 512 : 768 };
enum { FUSED_WARPS = FUSED_THREADS / LANES, CG_SUMS = 3, WARP_GROUPS = LANES / WIDTH };

/* The lane below WIDTH that has an entry gets that entry's sum over the partials from `first` on,
 * `stride` groups apart. */
DEVICE double add_partials(const Real *partials, int64_t first, int64_t end, int stride) {
  const int lane = lane_numbers();
  double sum = 0;
  if (lane < WARP_GROUPS * WIDTH) {
#pragma unroll 4
    for (int64_t at = first * WIDTH + lane; at < end * WIDTH; at += stride * WARP_GROUPS * WIDTH)
      sum += partials[at];
  }
  double total = sum;
  UNROLLED (group, WARP_GROUPS - 1) total += __shfl_down_sync(ALL_LANES, sum, (group + 1) * WIDTH);
  return total;
}

/* Takes CG's step in one block, given its part of S z, and preconditions the new residual. Adds to
 * r'z, z'D z and z'q. Returns the views' next step: z, or x once CG has stopped. */
DEVICE double update_block(const FusedCg *args, const Progress *progress, int64_t block,
                           double product, double sums[CG_SUMS]) {
  const CgVectors *v = &args->vectors;
  const int lane = lane_numbers();
  const bool has_entry = lane < WIDTH;
  const int entry = has_entry ? lane : 0;
  const int64_t at = block * WIDTH + entry;
  const double scale = args->blocks.scale[at];
  const double damping = v->damping[at];
  double x = 0, p = 0, q = 0, r = args->rhs[at];
  if (progress->iterations) {
    const double z = v->z[at];
    x = v->x[at];
    p = z + progress->beta * v->p[at];
    q = scale * product + damping * z + progress->beta * v->q[at];
    if (progress->alpha != 0) x += progress->alpha * p;
    r = v->r[at] - progress->alpha * q;
  }
  double half = 0, z = 0;
  UNROLLED (j, WIDTH) {
    const double other = __shfl_sync(ALL_LANES, r, j);
    if (j <= entry) half += factor_entry(args->factors, block, entry, j) * other;
  }
  UNROLLED (j, WIDTH) {
    const double other = __shfl_sync(ALL_LANES, half, j);
    if (j >= entry) z += factor_entry(args->factors, block, j, entry) * other;
  }
  z = (Real)z;
  if (has_entry) {
    v->x[at] = x, v->p[at] = p, v->q[at] = q, v->r[at] = r, v->z[at] = z;
    sums[0] += r * z;
    sums[1] += z * damping * z;
    sums[2] += z * q;
  }
  return scale * (progress->stopped ? x : z);
}

DEVICE Real *step_in_record(const FusedCg *args, int64_t view) {
  return (Real *)args->pass.at.views + view * RECORD_SIZE + AT_STEP;
}

/* The views that share a lens may be many, so a whole thread block takes each such lens. */
DEVICE void update_shared_blocks(const FusedCg *args, const Progress *progress,
                                 double sums[CG_SUMS]) {
  __shared__ double by_warp[FUSED_WARPS][WIDTH];
  const int lane = lane_numbers(), warp = threadIdx.x / LANES;
  const uint32_t *partials = args->pass.layout.view_partials;
  const int64_t shared = args->blocks.count - args->blocks.views;
  for (int64_t i = gridDim.x - 1 - blockIdx.x; i < shared; i += gridDim.x) {
    const int32_t *starts = args->blocks.shared_starts + i;
    const int64_t end = progress->iterations ? partials[starts[1]] : 0;
    double product = add_partials((const Real *)args->pass.partials,
                                  partials[starts[0]] + warp * WARP_GROUPS, end, FUSED_WARPS);
    if (lane < WIDTH) by_warp[warp][lane] = product;
    __syncthreads();
    if (warp == 0) {
      if (lane < WIDTH)
        UNROLLED (other, FUSED_WARPS - 1) product += by_warp[other + 1][lane];
      const double step = update_block(args, progress, args->blocks.views + i, product, sums);
      if (lane < WIDTH) by_warp[0][lane] = step;
    }
    __syncthreads();
    for (int64_t view = starts[0] + threadIdx.x; view < starts[1]; view += FUSED_THREADS)
      UNROLLED (j, LENS_SIZE)
        step_in_record(args, view)[POSE_SIZE + j] = (Real)by_warp[0][POSE_SIZE + j];
    __syncthreads();
  }
}

/* Consecutive work goes to different multiprocessors. */
DEVICE int64_t first_work() { return threadIdx.x / LANES * gridDim.x + blockIdx.x; }
DEVICE int64_t work_stride() { return gridDim.x * FUSED_WARPS; }

DEVICE void update_blocks(const FusedCg *args, const Progress *progress, double sums[CG_SUMS]) {
  const uint32_t *partials = args->pass.layout.view_partials;
  for (int64_t view = first_work(); view < args->blocks.views; view += work_stride()) {
    const double product = add_partials((const Real *)args->pass.partials, partials[view],
                                        progress->iterations ? partials[view + 1] : 0, 1);
    const double step = update_block(args, progress, view, product, sums);
    if (lane_numbers() < (view < args->blocks.shared_views ? (int)POSE_SIZE : (int)WIDTH))
      step_in_record(args, view)[lane_numbers()] = (Real)step;
  }
  update_shared_blocks(args, progress, sums);
}

/* Adds up all threads' sums, with a grid-wide barrier, and finds the next step from them. */
DEVICE void advance_together(const FusedCg *args, Progress *progress, double sums[CG_SUMS],
                             Totals *by_block) {
  __shared__ double by_warp[CG_SUMS][LANES];
  const int lane = lane_numbers(), warp = threadIdx.x / LANES;
  UNROLLED (i, CG_SUMS) {
    const double sum = warp_sum(sums[i]);
    if (lane == 0) by_warp[i][warp] = sum;
    sums[i] = 0;
  }
  __syncthreads();
  if (warp < CG_SUMS) {
    const double sum = warp_sum(lane < FUSED_WARPS ? by_warp[warp][lane] : 0);
    if (lane == 0) by_block[blockIdx.x].sum[warp] = sum;
  }
  cooperative_groups::this_grid().sync();
  if (warp == 0) {
    double all[CG_SUMS] = {};
#pragma unroll 5
    for (unsigned block = lane; block < gridDim.x; block += LANES)
      UNROLLED (i, CG_SUMS) all[i] += by_block[block].sum[i];
    UNROLLED (i, CG_SUMS) all[i] = warp_sum(all[i]);
    const Stopping *stopping = &args->vectors.stopping;
    if (lane == 0 && !advance_cg(progress, all[0], all[1], all[2], stopping) && blockIdx.x == 0)
      stopping->report->breakdowns[BREAKDOWN_INDEFINITE] = 1;
  }
  __syncthreads();
}

static __global__ void __launch_bounds__(FUSED_THREADS, 1)
    JOIN(LAUNCHER(fused_cg), kernel)(const FusedCg args, Totals *by_block) {
  __shared__ Progress progress;
  const Layout *layout = &args.pass.layout;
  double sums[CG_SUMS] = {};
  if (threadIdx.x == 0) progress = Progress{};
  __syncthreads();
  for (;;) {
    update_blocks(&args, &progress, sums);
    cooperative_groups::this_grid().sync();
    for (int64_t slice = first_work(); slice < layout->slices; slice += work_stride())
      eliminate_slice(&args.pass, slice);
    if (progress.stopped) break;
    cooperative_groups::this_grid().sync();
    for (int64_t run = first_work(); run < layout->runs; run += work_stride())
      sums[1] += multiply_run(&args.pass, run);
    advance_together(&args, &progress, sums, by_block);
  }
  if (blockIdx.x == 0 && threadIdx.x == 0) report_progress(&args.vectors.stopping, &progress);
}
REGISTER_KERNEL(fused_cg);

void LAUNCHER(fused_cg)(Backend *backend, int64_t count, const FusedCg *args) {
  const unsigned blocks = (unsigned)std::clamp<int64_t>(count / 4, 1, backend->multiprocessors);
  void *arguments[] = {const_cast<FusedCg *>(args), &backend->partial_totals};
  CUDA_CHECK(backend,
             cudaLaunchCooperativeKernel((const void *)JOIN(LAUNCHER(fused_cg), kernel), blocks,
                                         FUSED_THREADS, arguments, 0, stream_of(backend)));
}
