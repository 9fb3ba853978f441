/* Transfers. The driver stages pageable memory on one thread, so large arrays go through two
 * pinned buffers instead: all threads fill one while the other travels. */
#include "backend/cpu/cpu.h"
#include "backend/cuda/context.cuh"

#include <algorithm>

namespace {

constexpr size_t MIB = 1 << 20;

/* Pinning takes ten times as long as copying, so a small problem does without stages. */
bool is_worth_staging(const Backend *backend, size_t bytes) {
  return bytes >= MIB && std::max(backend->required_bytes, bytes) >= 32 * MIB;
}

struct Stages {
  char *memory;
  size_t bytes; /* of each */

  char *at(size_t done) const { return memory + done % (2 * bytes); }
};

void free_stages(Backend *backend, void *stages) {
  CUDA_CHECK(backend, cudaFreeHost(static_cast<Stages *>(stages)->memory));
}

Stages stages_of(Backend *backend) {
  auto *stages = static_cast<Stages *>(backend_find(backend, free_stages));
  if (stages) return *stages;
  stages = static_cast<Stages *>(backend_host(backend, 1, sizeof *stages));
  if (!stages) return {};
  stages->bytes = backend->required_bytes < 1024 * MIB ? MIB : 4 * MIB;
  if (CUDA_CHECK(backend, cudaMallocHost(&stages->memory, 2 * stages->bytes)))
    backend_defer(backend, free_stages, stages);
  return *stages;
}

void transfer(Backend *backend, void *to, const void *from, size_t bytes, cudaMemcpyKind kind) {
  if (!backend_failed(backend))
    CUDA_CHECK(backend, cudaMemcpyAsync(to, from, bytes, kind, stream_of(backend)));
}

void drain(Backend *backend) { CUDA_CHECK(backend, cudaStreamSynchronize(stream_of(backend))); }

} // namespace

void cuda_upload(Backend *backend, void *to, const void *from, size_t bytes) {
  if (!is_worth_staging(backend, bytes))
    return transfer(backend, to, from, bytes, cudaMemcpyHostToDevice);
  const Stages stages = stages_of(backend);
  for (size_t done = 0; done < bytes && !backend_failed(backend); done += stages.bytes) {
    char *stage = stages.at(done);
    const size_t length = std::min(stages.bytes, bytes - done);
    cpu_copy(backend, stage, static_cast<const char *>(from) + done, length);
    drain(backend);
    transfer(backend, static_cast<char *>(to) + done, stage, length, cudaMemcpyHostToDevice);
  }
  drain(backend);
}

void cuda_download(Backend *backend, void *to, const void *from, size_t bytes) {
  if (!is_worth_staging(backend, bytes)) {
    transfer(backend, to, from, bytes, cudaMemcpyDeviceToHost);
    return drain(backend);
  }
  const Stages stages = stages_of(backend);
  transfer(backend, stages.memory, from, std::min(stages.bytes, bytes), cudaMemcpyDeviceToHost);
  for (size_t done = 0; done < bytes && !backend_failed(backend); done += stages.bytes) {
    const size_t next = done + stages.bytes;
    drain(backend);
    if (next < bytes)
      transfer(backend, stages.at(next), static_cast<const char *>(from) + next,
               std::min(stages.bytes, bytes - next), cudaMemcpyDeviceToHost);
    cpu_copy(backend, static_cast<char *>(to) + done, stages.at(done),
             std::min(stages.bytes, bytes - done));
  }
}
