/* A barrier for all threads of a cooperative launch.
 *
 * That of cooperative groups waits for its own arrival to be answered, and empties the cache at
 * every look. A small problem's CG iteration is a twentieth shorter with this one. */
#pragma once

#include "backend/kernel.h"

#include <cuda/atomic>

/* In shared memory; only the first thread uses it. */
struct GridBarrier {
  unsigned *arrivals; /* the back end's ticket, which is 0 before and after a kernel */
  unsigned goal;
};

using ArrivalCount = cuda::atomic_ref<unsigned, cuda::thread_scope_device>;

/* The library's fence also releases, and so waits for memory once more. */
DEVICE void acquire_fence() {
#if __CUDA_ARCH__ >= 900 && CUDART_VERSION >= 12080
  asm volatile("fence.acquire.gpu;" ::: "memory");
#else
  cuda::atomic_thread_fence(cuda::memory_order_acquire, cuda::thread_scope_device);
#endif
}

DEVICE void meet_grid(GridBarrier *barrier) {
  __syncthreads();
  if (thread_number() == 0) {
    const ArrivalCount arrivals(*barrier->arrivals);
    arrivals.fetch_add(1, cuda::memory_order_release);
    const unsigned goal = barrier->goal += gridDim.x;
    while ((int)(arrivals.load(cuda::memory_order_relaxed) - goal) < 0) {
    }
    acquire_fence();
  }
  __syncthreads();
}

/* For each thread block's first thread, after its last meeting. */
DEVICE void leave_grid(const GridBarrier *barrier) {
  if (atomicAdd(barrier->arrivals, 1) == barrier->goal + gridDim.x - 1) *barrier->arrivals = 0;
}
