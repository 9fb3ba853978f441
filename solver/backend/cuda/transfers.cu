/* Transfers. The driver stages pageable memory on one thread, so large arrays go through two
 * pinned buffers instead: all threads fill one while the other travels. */
#include "backend/cpu/cpu.h"
#include "backend/cuda/context.cuh"

#include <algorithm>

namespace {

constexpr size_t STAGE_BYTES = 4 << 20;
constexpr size_t WORTH_STAGING_BYTES = 24 << 20;

void free_stages(Backend *backend, void *stages) { CUDA_CHECK(backend, cudaFreeHost(stages)); }

char *stages_of(Backend *backend) {
  void *stages = backend_find(backend, free_stages);
  if (!stages && CUDA_CHECK(backend, cudaMallocHost(&stages, 2 * STAGE_BYTES)))
    backend_defer(backend, free_stages, stages);
  return static_cast<char *>(stages);
}

void transfer(Backend *backend, void *to, const void *from, size_t bytes, cudaMemcpyKind kind) {
  if (!backend_failed(backend))
    CUDA_CHECK(backend, cudaMemcpyAsync(to, from, bytes, kind, stream_of(backend)));
}

void drain(Backend *backend) { CUDA_CHECK(backend, cudaStreamSynchronize(stream_of(backend))); }

} // namespace

void cuda_upload(Backend *backend, void *to, const void *from, size_t bytes) {
  if (bytes < WORTH_STAGING_BYTES)
    return transfer(backend, to, from, bytes, cudaMemcpyHostToDevice);
  char *stages = stages_of(backend);
  for (size_t done = 0; done < bytes && !backend_failed(backend); done += STAGE_BYTES) {
    char *stage = stages + done % (2 * STAGE_BYTES);
    const size_t length = std::min(STAGE_BYTES, bytes - done);
    cpu_copy(backend, stage, static_cast<const char *>(from) + done, length);
    drain(backend);
    transfer(backend, static_cast<char *>(to) + done, stage, length, cudaMemcpyHostToDevice);
  }
  drain(backend);
}

void cuda_download(Backend *backend, void *to, const void *from, size_t bytes) {
  if (bytes < WORTH_STAGING_BYTES) {
    transfer(backend, to, from, bytes, cudaMemcpyDeviceToHost);
    return drain(backend);
  }
  char *stages = stages_of(backend);
  transfer(backend, stages, from, STAGE_BYTES, cudaMemcpyDeviceToHost);
  for (size_t done = 0; done < bytes && !backend_failed(backend); done += STAGE_BYTES) {
    const size_t next = done + STAGE_BYTES;
    drain(backend);
    if (next < bytes)
      transfer(backend, stages + next % (2 * STAGE_BYTES), static_cast<const char *>(from) + next,
               std::min(STAGE_BYTES, bytes - next), cudaMemcpyDeviceToHost);
    cpu_copy(backend, static_cast<char *>(to) + done, stages + done % (2 * STAGE_BYTES),
             std::min(STAGE_BYTES, bytes - done));
  }
}
