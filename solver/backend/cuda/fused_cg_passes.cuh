/* linear/fused_cg.h. An iteration is three stages with a grid-wide barrier after each: the pass by
 * point, the pass by view, and the update of the blocks, in fused_blocks.cuh. Every thread block
 * adds up the same partial sums in the same order, and so reaches the same verdict. */
#include "backend/cuda/fused_blocks.cuh"
#include "backend/cuda/grid_barrier.cuh"
#include "jacobian/products.h"

/* Wide lenses leave too few warps to hide a gather, but registers to spare. */
constexpr bool READS_AHEAD = GENERAL_LENS && !REAL_IS_DOUBLE;

/* What each thread block leaves for all the others. */
constexpr int MOST_FUSED_BLOCKS = 1024;
struct BlockTotals {
  double cg[CG_SUMS][MOST_FUSED_BLOCKS];
  double lenses[MOST_FUSED_BLOCKS][LANES];
};
static_assert(sizeof(BlockTotals) <= MAX_PARTIAL_TOTALS * sizeof(Totals));

/* How a warp starts each stage, in shared memory. A barrier empties the multiprocessor's cache, and
 * a small problem's stage is little more than its chain of dependent loads. */
struct FirstWork {
  Slice slice;
  Run run;
  uint2 partials;
  Indices views[LANES], points[LANES];
};

DEVICE void find_first_work(const FusedCg *args, FirstWork *first) {
  const Layout *layout = &args->pass.layout;
  const Slice slice = first_work() < layout->slices ? layout->slice[first_work()] : Slice{};
  const Run run = first_work() < layout->runs ? run_in_turn(layout, first_work()) : Run{};
  const uint2 partials = partials_of(args, first_work());
  first->views[lane_numbers()] = slice.rows ? first_views(layout, slice) : 0;
  first->points[lane_numbers()] = run.end ? first_points(layout, run) : 0;
  if (is_first_lane()) first->slice = slice, first->run = run, first->partials = partials;
}

/* Slices differ in length, so a warp takes its thread block's next one as it finishes. */
DEVICE void pass_by_point(const FusedCg *args, const FirstWork *first, int *slices_taken) {
  const Layout *layout = &args->pass.layout;
  if (first_work() >= layout->slices) return;
  Slice slice = first->slice;
  Indices views = first->views[lane_numbers()];
  for (;;) {
    eliminate_slice(&args->pass, slice, views);
    const int taken = __shfl_sync(ALL_LANES, is_first_lane() ? atomicAdd(slices_taken, 1) : 0, 0);
    const int64_t index = (int64_t)taken * gridDim.x + blockIdx.x;
    if (index >= layout->slices) return;
    slice = layout->slice[index];
    views = first_views(layout, slice);
  }
}

/* Adds this thread's share of z'S z. Runs are dealt in a fixed order, since it is a sum. */
DEVICE void pass_by_view(const FusedCg *args, const FirstWork *first, double *energy) {
  const Layout *layout = &args->pass.layout;
  if (first_work() >= layout->runs) return;
  Run run = first->run;
  Indices points = first->points[lane_numbers()];
  for (int index = first_work() + work_stride();; index += work_stride()) {
    *energy += multiply_run(&args->pass, run, points, READS_AHEAD);
    if (index >= layout->runs) return;
    run = run_in_turn(layout, index);
    points = first_points(layout, run);
  }
}

DEVICE void publish_sums(const FusedCg *args, MainLenses *lenses, double sums[CG_SUMS],
                         BlockTotals *totals) {
  __shared__ double by_warp[CG_SUMS][LANES];
  const int lane = lane_numbers(), warp = warp_number();
  if (main_lens_count(args)) lenses->sums[warp][lane] = add_own_runs(args);
  UNROLLED (i, CG_SUMS) {
    const double sum = warp_sum(sums[i]);
    if (lane == 0) by_warp[i][warp] = sum;
    sums[i] = 0;
  }
  __syncthreads();
  if (warp < CG_SUMS) {
    const double sum = warp_sum(lane < warp_count() ? by_warp[warp][lane] : 0);
    if (lane == 0) totals->cg[warp][blockIdx.x] = sum;
  }
  if (warp == CG_SUMS && lane < main_lens_count(args) * LENS_SIZE)
    totals->lenses[blockIdx.x][lane] = add_warps(lenses, lane);
}

/* The last warp finds CG's next step from the published sums, and the others add up the lenses'. */
DEVICE void advance_together(const FusedCg *args, Progress *progress, MainLenses *lenses,
                             const BlockTotals *totals) {
  enum { IN_FLIGHT = 5, LENSES_IN_FLIGHT = 19 };
  const int lane = lane_numbers(), warp = warp_number(), last = warp_count() - 1;
  if (lane < main_lens_count(args) * LENS_SIZE) {
    double sum = 0;
    for (unsigned block = warp; warp < last && block < gridDim.x;
         block += LENSES_IN_FLIGHT * last) {
      double values[LENSES_IN_FLIGHT];
      UNROLLED (j, LENSES_IN_FLIGHT)
        values[j] = block + j * last < gridDim.x ? totals->lenses[block + j * last][lane] : 0;
      UNROLLED (j, LENSES_IN_FLIGHT) sum += values[j];
    }
    lenses->sums[warp][lane] = sum;
  }
  if (warp < last) return;
  double all[CG_SUMS] = {};
  for (unsigned block = lane; block < gridDim.x; block += IN_FLIGHT * LANES) {
    double values[IN_FLIGHT][CG_SUMS];
    UNROLLED (j, IN_FLIGHT)
      UNROLLED (i, CG_SUMS)
        values[j][i] = block + j * LANES < gridDim.x ? totals->cg[i][block + j * LANES] : 0;
    UNROLLED (j, IN_FLIGHT)
      UNROLLED (i, CG_SUMS) all[i] += values[j][i];
  }
  UNROLLED (i, CG_SUMS) all[i] = warp_sum(all[i]);
  const Stopping *stopping = &args->vectors.stopping;
  if (lane == 0 && !advance_cg(progress, all[0], all[1], all[2], stopping) && blockIdx.x == 0)
    stopping->report->breakdowns[BREAKDOWN_INDEFINITE] = 1;
}

static __global__ void __launch_bounds__(MOST_FUSED_WARPS *LANES, 1)
    JOIN(LAUNCHER(fused_cg), kernel)(const FusedCg args, BlockTotals *totals, unsigned *ticket) {
  __shared__ GridBarrier barrier;
  __shared__ Progress progress;
  __shared__ MainLenses lenses;
  __shared__ FirstWork first_works[MOST_FUSED_WARPS];
  __shared__ int slices_taken;
  FirstWork *first = &first_works[warp_number()];
  double sums[CG_SUMS] = {};
  if (threadIdx.x == 0) progress = Progress{}, barrier = GridBarrier{ticket, 0};
  BlockEntry entry = fetch_view(&args, first_work(), uint2{}, false);
  find_first_work(&args, first);
  for (;;) {
    if (threadIdx.x == 0) slices_taken = warp_count();
    __syncthreads();
    update_blocks(&args, &progress, entry, &lenses, sums);
    meet_grid(&barrier);
    pass_by_point(&args, first, &slices_taken);
    if (progress.stopped) break;
    meet_grid(&barrier);
    pass_by_view(&args, first, &sums[1]);
    publish_sums(&args, &lenses, sums, totals);
    meet_grid(&barrier);
    advance_together(&args, &progress, &lenses, totals);
    entry = fetch_view(&args, first_work(), first->partials, true);
  }
  if (threadIdx.x == 0) leave_grid(&barrier);
  if (blockIdx.x == 0 && threadIdx.x == 0) report_progress(&args.vectors.stopping, &progress);
}
REGISTER_KERNEL(fused_cg);

/* Warps without work would only lengthen the sums and the barriers. */
void LAUNCHER(fused_cg)(Backend *backend, int64_t count, const FusedCg *args) {
  const unsigned blocks = (unsigned)std::clamp<int64_t>(
      count / 4, 1, std::min(backend->multiprocessors, MOST_FUSED_BLOCKS));
  const unsigned warps =
      (unsigned)std::clamp<int64_t>(count / blocks + 2, LEAST_FUSED_WARPS, MOST_FUSED_WARPS);
  void *arguments[] = {const_cast<FusedCg *>(args), &backend->partial_totals, &backend->ticket};
  CUDA_CHECK(backend,
             cudaLaunchCooperativeKernel((const void *)JOIN(LAUNCHER(fused_cg), kernel), blocks,
                                         warps * LANES, arguments, 0, stream_of(backend)));
}
