/* The CUDA back end: one device, one stream. */
#include "backend/cuda/context.cuh"
#include "backend/cuda/entry.h"

bool cuda_check(Backend *backend, cudaError_t status, const char *what) {
  if (status == cudaSuccess) return true;
  (void)cudaGetLastError();
  backend_fail(backend,
               status == cudaErrorMemoryAllocation ? SHEAF_OUT_OF_MEMORY : SHEAF_DEVICE_ERROR,
               "CUDA device %d: %s, in %s", backend->device, cudaGetErrorString(status), what);
  return false;
}

void *cuda_allocated(Backend *backend, cudaError_t status, void *const *memory) {
  if (status == cudaErrorMemoryAllocation) {
    (void)cudaGetLastError();
    return nullptr;
  }
  return cuda_check(backend, status, "allocating") ? *memory : nullptr;
}

namespace {

void *allocate(Backend *backend, size_t bytes) {
  void *memory = nullptr;
  return cuda_allocated(backend, cudaMalloc(&memory, bytes), &memory);
}

/* cudaFree would wait for the queue too, but keep other threads from sending meanwhile. */
void release(Backend *backend, void *memory) {
  if (backend->upload) CUDA_CHECK(backend, cudaStreamSynchronize(stream_of(backend)));
  CUDA_CHECK(backend, cudaFree(memory));
}

size_t available(Backend *backend) {
  size_t free_bytes = 0;
  size_t total_bytes = 0;
  CUDA_CHECK(backend, cudaMemGetInfo(&free_bytes, &total_bytes));
  return free_bytes;
}

void copy(Backend *backend, void *to, const void *from, size_t bytes) {
  CUDA_CHECK(backend,
             cudaMemcpyAsync(to, from, bytes, cudaMemcpyDeviceToDevice, stream_of(backend)));
}

void clear(Backend *backend, void *to, size_t bytes) {
  CUDA_CHECK(backend, cudaMemsetAsync(to, 0, bytes, stream_of(backend)));
}

cudaEvent_t *events_of(const Backend *backend) {
  return static_cast<cudaEvent_t *>(backend->state);
}

bool make_event(Backend *backend, int slot) {
  cudaEvent_t *event = &events_of(backend)[slot];
  const unsigned flags = slot < MARK_RING ? cudaEventDefault : cudaEventDisableTiming;
  return *event || CUDA_CHECK(backend, cudaEventCreateWithFlags(event, flags));
}

void mark(Backend *backend, int slot) {
  if (make_event(backend, slot))
    CUDA_CHECK(backend, cudaEventRecord(events_of(backend)[slot], stream_of(backend)));
}

/* The next few marks get their events while the device is busy anyway. */
void wait_for(Backend *backend, int slot) {
  enum { AHEAD = 5 };
  for (int next = slot + 1; next <= slot + AHEAD && next < MARK_RING; next++)
    make_event(backend, next);
  CUDA_CHECK(backend, cudaEventSynchronize(events_of(backend)[slot]));
}

double seconds(Backend *backend, int from_slot, int to_slot) {
  const cudaEvent_t *events = events_of(backend);
  float milliseconds = 0;
  CUDA_CHECK(backend, cudaEventElapsedTime(&milliseconds, events[from_slot], events[to_slot]));
  return 1e-3 * milliseconds;
}

void activate(Backend *backend) { CUDA_CHECK(backend, cudaSetDevice(backend->device)); }

void destroy_stream(Backend *backend, void *stream) {
  for (int slot = 0; slot < EVENT_SLOTS; slot++)
    if (events_of(backend)[slot]) CUDA_CHECK(backend, cudaEventDestroy(events_of(backend)[slot]));
  CUDA_CHECK(backend, cudaStreamDestroy(static_cast<cudaStream_t>(stream)));
}

} // namespace

void cuda_open(Backend *backend) {
  static const BackendOperations OPERATIONS = {allocate,
                                               release,
                                               cuda_allocate_mailbox,
                                               cuda_release_mailbox,
                                               cuda_pin,
                                               available,
                                               cuda_upload,
                                               cuda_deliver,
                                               cuda_download,
                                               copy,
                                               clear,
                                               cuda_sort,
                                               cuda_scan,
                                               mark,
                                               wait_for,
                                               seconds,
                                               activate};
  backend->operations = &OPERATIONS;
  backend->target = TARGET_CUDA;
  backend->lanes = 32;
  activate(backend);
  CUDA_CHECK(backend, cudaDeviceGetAttribute(&backend->multiprocessors,
                                             cudaDevAttrMultiProcessorCount, backend->device));
  backend->state = backend_host(backend, EVENT_SLOTS, sizeof(cudaEvent_t));
  cudaStream_t stream = nullptr;
  if (backend_failed(backend) ||
      !CUDA_CHECK(backend, cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking)))
    return;
  backend->stream = stream;
  backend_defer(backend, destroy_stream, stream);
}
