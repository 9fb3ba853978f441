/* What the CUDA sources share. */
#pragma once

#include "backend/backend.h"

#include <cuda_runtime.h>

static inline cudaStream_t stream_of(const Backend *backend) {
  return static_cast<cudaStream_t>(backend->stream);
}

/* Records a failure; returns whether `status` is success. */
bool cuda_check(Backend *backend, cudaError_t status, const char *what);
#define CUDA_CHECK(backend, call) cuda_check(backend, call, #call)

/* The memory, or NULL. Running out is the caller's to report, with the amount. */
void *cuda_allocated(Backend *backend, cudaError_t status, void *const *memory);

/* Lists a kernel for cuda_load_kernels under its variant, or under VARIANT_COUNT for all. */
struct KernelEntry {
  KernelEntry(int its_group, const void *its_function);
  int group;
  const void *function;
  const KernelEntry *next;
};

void *cuda_allocate_mailbox(Backend *backend, size_t bytes);
void cuda_release_mailbox(Backend *backend, void *memory);
bool cuda_pin(Backend *backend, void *pages, size_t bytes);
void cuda_upload(Backend *backend, void *to, const void *from, size_t bytes);
bool cuda_deliver(Backend *backend, Delivery *delivery);
void cuda_download(Backend *backend, void *to, const void *from, size_t bytes);
bool cuda_sort(Backend *backend, void *keys[2], uint32_t *values[2], int64_t count, int bits);
void cuda_scan(Backend *backend, void *values, int64_t count, size_t value_bytes);
