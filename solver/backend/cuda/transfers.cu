/* Transfers, and the pinned memory that the host shares with kernels. */
#include "backend/cuda/context.cuh"
#include "backend/cuda/entry.h"
#include "backend/staging.h"

#include <cstdlib>
#include <unistd.h>

namespace {

void send_up(Backend *backend, void *to, const void *from, size_t bytes) {
  CUDA_CHECK(backend, cudaMemcpyAsync(to, from, bytes, cudaMemcpyHostToDevice, stream_of(backend)));
}

void send_down(Backend *backend, void *to, const void *from, size_t bytes) {
  CUDA_CHECK(backend, cudaMemcpyAsync(to, from, bytes, cudaMemcpyDeviceToHost, stream_of(backend)));
}

/* cudaHostAlloc pins 2 MB at a time, which takes as long as the rest of a small set-up. Pinning
 * pages of our own is quick, but not every system lets kernels reach them by the host's address. */
bool reaches_own_pages(Backend *backend) {
  int can = 0;
  CUDA_CHECK(backend, cudaDeviceGetAttribute(&can, cudaDevAttrCanUseHostPointerForRegisteredMem,
                                             backend->device));
  return can;
}

void unpin(Backend *backend, void *pages) {
  CUDA_CHECK(backend, cudaStreamSynchronize(stream_of(backend)));
  CUDA_CHECK(backend, cudaHostUnregister(pages));
}

} // namespace

void cuda_upload(Backend *backend, void *to, const void *from, size_t bytes) {
  if (is_worth_staging(backend, bytes)) return staged_upload(backend, send_up, to, from, bytes);
  send_up(backend, to, from, bytes);
}

bool cuda_deliver(Backend *backend, Delivery *delivery) {
  size_t bytes = 0;
  for (const Parcel &parcel : delivery->parcels) bytes += parcel.bytes;
  if (!is_worth_staging(backend, bytes)) return false;
  staged_delivery(backend, send_up, cuda_open, delivery);
  return true;
}

void cuda_download(Backend *backend, void *to, const void *from, size_t bytes) {
  if (is_worth_staging(backend, bytes)) return staged_download(backend, send_down, to, from, bytes);
  send_down(backend, to, from, bytes);
  CUDA_CHECK(backend, cudaStreamSynchronize(stream_of(backend)));
}

/* A system may refuse. The pages then still travel, by the driver's slower path. */
bool cuda_pin(Backend *backend, void *pages, size_t bytes) {
  if (cudaHostRegister(pages, bytes, cudaHostRegisterMapped) != cudaSuccess) {
    (void)cudaGetLastError();
    return false;
  }
  backend_defer(backend, unpin, pages);
  return reaches_own_pages(backend);
}

void *cuda_allocate_mailbox(Backend *backend, size_t bytes) {
  void *memory = nullptr;
  if (!reaches_own_pages(backend))
    return cuda_allocated(backend, cudaHostAlloc(&memory, bytes, cudaHostAllocMapped), &memory);
  const size_t page = sysconf(_SC_PAGESIZE);
  bytes = (bytes + page - 1) / page * page;
  memory = aligned_alloc(page, bytes);
  if (!memory) return nullptr;
  if (cuda_allocated(backend, cudaHostRegister(memory, bytes, cudaHostRegisterMapped), &memory))
    return memory;
  free(memory);
  return nullptr;
}

void cuda_release_mailbox(Backend *backend, void *memory) {
  if (reaches_own_pages(backend)) {
    unpin(backend, memory);
    free(memory);
  } else {
    CUDA_CHECK(backend, cudaFreeHost(memory));
  }
}
