/* Loading the kernels ahead of their first launch. */
#include "backend/cuda/context.cuh"
#include "backend/cuda/entry.h"

#include <atomic>

namespace {

const KernelEntry *kernel_entries = nullptr;

/* By device, a bit for each group. Asking again for a loaded kernel is harmless, only slow. */
std::atomic<unsigned> loaded_groups[64];

__global__ void do_nothing() {}

/* The first cooperative launch loads what the driver needs for all of them. */
void load_cooperation(Backend *backend) {
  int can = 0;
  CUDA_CHECK(backend, cudaDeviceGetAttribute(&can, cudaDevAttrCooperativeLaunch, backend->device));
  if (can)
    CUDA_CHECK(backend, cudaLaunchCooperativeKernel((const void *)do_nothing, 1, 1, nullptr, 0,
                                                    stream_of(backend)));
}

void load_group(Backend *backend, int group) {
  const bool is_noted = backend->device < (int)(sizeof loaded_groups / sizeof *loaded_groups);
  if (is_noted && loaded_groups[backend->device] >> group & 1) return;
  cudaFuncAttributes attributes;
  for (const KernelEntry *entry = kernel_entries; entry; entry = entry->next)
    if (!backend_failed(backend) && entry->group == group)
      CUDA_CHECK(backend, cudaFuncGetAttributes(&attributes, entry->function));
  if (group == VARIANT_COUNT && !backend_failed(backend)) load_cooperation(backend);
  if (is_noted && !backend_failed(backend)) loaded_groups[backend->device] |= 1U << group;
}

} // namespace

KernelEntry::KernelEntry(int its_group, const void *its_function)
    : group(its_group), function(its_function), next(kernel_entries) {
  kernel_entries = this;
}

void cuda_load_kernels(Backend *backend) {
  load_group(backend, VARIANT_COUNT);
  load_group(backend, backend->variant);
  /* It is the code that must be Hopper's: a new card may run what was compiled for an old one. */
  cudaFuncAttributes attributes;
  backend->launches_early = !backend_failed(backend) &&
                            CUDA_CHECK(backend, cudaFuncGetAttributes(&attributes, do_nothing)) &&
                            attributes.ptxVersion >= 90;
}
