/* kernel.h on the GPU. */
#pragma once

#include "backend/cuda/context.cuh"

#include <algorithm>
#include <cfloat>

/* Threads for each index. */
enum { ITEMS = 1, HEAVY_ITEMS = 1, TEAMS = 32 };
enum { BLOCK_THREADS = 128 };
/* Starting a block takes longer than most items do, so past this many a thread takes several. */
enum { ITEM_BLOCKS = 8192 };
constexpr unsigned ALL_LANES = ~0U;

#ifdef KERNEL_VARIANT
#define KERNEL_GROUP KERNEL_VARIANT
#else
#define KERNEL_GROUP VARIANT_COUNT
#endif

/* Read anew each time. The compiler would else find all addresses that depend on it before a loop,
 * and leave too few registers for the work. */
DEVICE unsigned thread_number() {
  unsigned number;
  asm volatile("mov.u32 %0, %%tid.x;" : "=r"(number));
  return number;
}

/* That of infinity is no number, and those near 0 are too small. The library's has a branch for
 * them, and the compiler puts off later loads until after it. */
DEVICE double inverse_root(double value) {
  value += DBL_MIN;
  double root;
  asm("rsqrt.approx.ftz.f64 %0, %1;" : "=d"(root) : "d"(value));
  const double error = fma(-value * root, root, 1.0);
  return fma(root * error, fma(0.375, error, 0.5), root);
}

/* A CPU's hint of a coming read. Here other warps hide the wait. */
DEVICE void expect(const void *) {}

DEVICE double warp_sum(double value) {
  UNROLLED (step, 5) value += __shfl_xor_sync(ALL_LANES, value, 1 << step);
  return value;
}

/* Leaves the block's totals in its first thread. */
DEVICE void merge_block(Totals *totals) {
  __shared__ Totals by_warp[BLOCK_THREADS / 32];
  UNROLLED (step, 5) {
    Totals other;
    UNROLLED (i, TOTAL_SUMS) other.sum[i] = __shfl_xor_sync(ALL_LANES, totals->sum[i], 1 << step);
    UNROLLED (i, TOTAL_PEAKS)
      other.peak[i] = __shfl_xor_sync(ALL_LANES, totals->peak[i], 1 << step);
    merge_totals(totals, &other);
  }
  if (threadIdx.x % 32 == 0) by_warp[threadIdx.x / 32] = *totals;
  __syncthreads();
  if (threadIdx.x == 0)
    UNROLLED (warp, BLOCK_THREADS / 32 - 1) merge_totals(totals, &by_warp[warp + 1]);
}

/* The block that finishes last adds up all blocks' totals, in their order. Returns true in the one
 * thread that has the result. */
DEVICE bool merge_grid(Totals *totals, Totals *partial, unsigned *ticket) {
  __shared__ bool is_last;
  merge_block(totals);
  if (gridDim.x == 1) return threadIdx.x == 0;
  if (threadIdx.x == 0) {
    partial[blockIdx.x] = *totals;
    __threadfence();
    is_last = atomicInc(ticket, gridDim.x - 1) == gridDim.x - 1;
    if (is_last) __threadfence();
  }
  __syncthreads();
  if (!is_last) return false;
  *totals = Totals{};
  for (unsigned block = threadIdx.x; block < gridDim.x; block += BLOCK_THREADS) {
    Totals other;
    UNROLLED (i, TOTAL_SUMS) other.sum[i] = __ldcg(&partial[block].sum[i]);
    UNROLLED (i, TOTAL_PEAKS) other.peak[i] = __ldcg(&partial[block].peak[i]);
    merge_totals(totals, &other);
  }
  merge_block(totals);
  return threadIdx.x == 0;
}

static inline unsigned blocks_for(int64_t count, int shape, int64_t most) {
  return (unsigned)std::clamp<int64_t>((count * shape + BLOCK_THREADS - 1) / BLOCK_THREADS, 1,
                                       most);
}

/* A block that sums ends with a wait for memory. So once they are many, each takes two turns or
 * more. */
static inline unsigned summing_blocks_for(int64_t count, int shape) {
  const unsigned halved = blocks_for(count, shape, 2L * MAX_PARTIAL_TOTALS) / 2;
  return std::max(blocks_for(count, shape, MAX_PARTIAL_TOTALS / 4), halved);
}

/* Since Hopper, a kernel may be launched while the one before it still runs. It then waits here for
 * that one's end and its writes, and lets the next be launched in turn. */
DEVICE void await_turn() {
#if __CUDA_ARCH__ >= 900
  cudaGridDependencySynchronize();
  cudaTriggerProgrammaticLaunchCompletion();
#endif
}

/* For a kernel that begins with await_turn. */
template <class Kernel, class... Arguments>
void launch(Backend *backend, const char *name, Kernel kernel, unsigned blocks,
            const Arguments &...arguments) {
  cudaLaunchAttribute early = {};
  early.id = cudaLaunchAttributeProgrammaticStreamSerialization;
  early.val.programmaticStreamSerializationAllowed = 1;
  const cudaLaunchConfig_t config = {blocks, BLOCK_THREADS,          0, stream_of(backend),
                                     &early, backend->launches_early};
  cuda_check(backend, cudaLaunchKernelEx(&config, kernel, arguments...), name);
}

#define SECOND_OF(first, second, ...) second
#define GLOBAL(name, ...)                                                                          \
  static __global__ void __launch_bounds__(BLOCK_THREADS, SECOND_OF(__VA_ARGS__, 1, 1))            \
      JOIN(LAUNCHER(name), kernel)
#define REGISTER_KERNEL(name)                                                                      \
  static const KernelEntry name##_entry(KERNEL_GROUP, (const void *)JOIN(LAUNCHER(name), kernel))
#define THREAD_INDEX(shape) (((int64_t)blockIdx.x * BLOCK_THREADS + threadIdx.x) / (shape))

#define KERNEL(name, ...)                                                                          \
  BODY(name);                                                                                      \
  GLOBAL(name, __VA_ARGS__)(const name##_arguments args, int64_t count, const int *skip) {         \
    await_turn();                                                                                  \
    constexpr int SHAPE = FIRST_OF(__VA_ARGS__, 1);                                                \
    for (int64_t index = THREAD_INDEX(SHAPE); index < count && !(skip && *skip);                   \
         index += gridDim.x * BLOCK_THREADS) {                                                     \
      name##_body(&args, index, nullptr);                                                          \
      if (SHAPE == TEAMS) break;                                                                   \
    }                                                                                              \
  }                                                                                                \
  REGISTER_KERNEL(name);                                                                           \
  void LAUNCHER(name)(Backend * backend, int64_t count, const name##_arguments *args) {            \
    constexpr int SHAPE = FIRST_OF(__VA_ARGS__, 1);                                                \
    const unsigned blocks = blocks_for(count, SHAPE, SHAPE == TEAMS ? INT32_MAX : ITEM_BLOCKS);    \
    launch(backend, #name, JOIN(LAUNCHER(name), kernel), blocks, *args, count, backend->skip);     \
  }                                                                                                \
  BODY(name)

#define SUMMING_KERNEL(name, ...)                                                                  \
  BODY(name);                                                                                      \
  FINISH(name);                                                                                    \
  GLOBAL(name, __VA_ARGS__)                                                                        \
  (const name##_arguments args, int64_t count, const int *skip, Totals *partial,                   \
   unsigned *ticket) {                                                                             \
    await_turn();                                                                                  \
    if (skip && *skip) return;                                                                     \
    constexpr int SHAPE = FIRST_OF(__VA_ARGS__, 1);                                                \
    Totals totals = {};                                                                            \
    for (int64_t index = THREAD_INDEX(SHAPE); index < count;                                       \
         index += gridDim.x * (BLOCK_THREADS / SHAPE))                                             \
      name##_body(&args, index, &totals);                                                          \
    if (merge_grid(&totals, partial, ticket)) name##_finish(&args, &totals);                       \
  }                                                                                                \
  REGISTER_KERNEL(name);                                                                           \
  void LAUNCHER(name)(Backend * backend, int64_t count, const name##_arguments *args) {            \
    const unsigned blocks = summing_blocks_for(count, FIRST_OF(__VA_ARGS__, 1));                   \
    launch(backend, #name, JOIN(LAUNCHER(name), kernel), blocks, *args, count, backend->skip,      \
           backend->partial_totals, backend->ticket);                                              \
  }                                                                                                \
  BODY(name)

#ifdef KERNEL_VARIANT
#include "backend/cuda/lanes.cuh"
#endif
