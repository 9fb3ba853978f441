/* linear/fused_cg.h. An iteration is three stages with a grid-wide barrier after each: the pass by
 * point, the pass by view, and the update of the blocks, in fused_blocks.cuh. Every thread block
 * adds up the same partial sums in the same order, and so reaches the same verdict. */
#include "backend/cuda/fused_blocks.cuh"
#include "jacobian/products.h"

#include <cooperative_groups.h>

/* Wide lenses leave too few warps to hide a gather, but registers to spare. */
constexpr bool READS_AHEAD = GENERAL_LENS && !REAL_IS_DOUBLE;

/* What a thread block leaves for all the others. */
struct BlockTotals {
  double lenses[LANES], cg[CG_SUMS + 1];
};
constexpr int MOST_FUSED_BLOCKS = MAX_PARTIAL_TOTALS * sizeof(Totals) / sizeof(BlockTotals);

/* Adds up all threads' sums, with a grid-wide barrier, and finds the next step from them. */
DEVICE void advance_together(const FusedCg *args, Progress *progress, MainLenses *lenses,
                             double sums[CG_SUMS], BlockTotals *by_block) {
  __shared__ double by_warp[CG_SUMS][LANES];
  const int lane = lane_numbers(), warp = warp_number();
  const bool has_lens = lane < main_lens_count(args) * LENS_SIZE;
  if (main_lens_count(args)) lenses->sums[warp][lane] = add_own_runs(args);
  UNROLLED (i, CG_SUMS) {
    const double sum = warp_sum(sums[i]);
    if (lane == 0) by_warp[i][warp] = sum;
    sums[i] = 0;
  }
  __syncthreads();
  if (warp < CG_SUMS) {
    const double sum = warp_sum(lane < FUSED_WARPS ? by_warp[warp][lane] : 0);
    if (lane == 0) by_block[blockIdx.x].cg[warp] = sum;
  }
  if (warp == CG_SUMS && has_lens) by_block[blockIdx.x].lenses[lane] = add_warps(lenses, lane);
  cooperative_groups::this_grid().sync();
  if (has_lens) {
    double sum = 0;
#pragma unroll 9
    for (unsigned block = warp - 1; warp && block < gridDim.x; block += FUSED_WARPS - 1)
      sum += by_block[block].lenses[lane];
    lenses->sums[warp][lane] = sum;
  }
  if (warp == 0) {
    double all[CG_SUMS] = {};
#pragma unroll 5
    for (unsigned block = lane; block < gridDim.x; block += LANES)
      UNROLLED (i, CG_SUMS) all[i] += by_block[block].cg[i];
    UNROLLED (i, CG_SUMS) all[i] = warp_sum(all[i]);
    const Stopping *stopping = &args->vectors.stopping;
    if (lane == 0 && !advance_cg(progress, all[0], all[1], all[2], stopping) && blockIdx.x == 0)
      stopping->report->breakdowns[BREAKDOWN_INDEFINITE] = 1;
  }
  __syncthreads();
}

static __global__ void __launch_bounds__(FUSED_THREADS, 1)
    JOIN(LAUNCHER(fused_cg), kernel)(const FusedCg args, BlockTotals *by_block) {
  __shared__ Progress progress;
  __shared__ MainLenses lenses;
  const Layout *layout = &args.pass.layout;
  double sums[CG_SUMS] = {};
  if (threadIdx.x == 0) progress = Progress{};
  __syncthreads();
  for (;;) {
    update_blocks(&args, &progress, &lenses, sums);
    cooperative_groups::this_grid().sync();
    for (int64_t slice = first_work(); slice < layout->slices; slice += work_stride())
      eliminate_slice(&args.pass, layout->slice[slice]);
    if (progress.stopped) break;
    cooperative_groups::this_grid().sync();
    for (int64_t run = first_work(); run < layout->runs; run += work_stride())
      sums[1] += multiply_run(&args.pass, layout->run[run], READS_AHEAD);
    advance_together(&args, &progress, &lenses, sums, by_block);
  }
  if (blockIdx.x == 0 && threadIdx.x == 0) report_progress(&args.vectors.stopping, &progress);
}
REGISTER_KERNEL(fused_cg);

void LAUNCHER(fused_cg)(Backend *backend, int64_t count, const FusedCg *args) {
  const unsigned blocks = (unsigned)std::clamp<int64_t>(
      count / 4, 1, std::min(backend->multiprocessors, MOST_FUSED_BLOCKS));
  void *arguments[] = {const_cast<FusedCg *>(args), &backend->partial_totals};
  CUDA_CHECK(backend,
             cudaLaunchCooperativeKernel((const void *)JOIN(LAUNCHER(fused_cg), kernel), blocks,
                                         FUSED_THREADS, arguments, 0, stream_of(backend)));
}
