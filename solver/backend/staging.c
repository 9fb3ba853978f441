#include "backend/staging.h"

#include <string.h>
#ifdef __SSE2__
#include <emmintrin.h>
#endif

enum { STAGES = 3, PIECE = 1 << 14, MIB = 1 << 20 };

bool is_worth_staging(const Backend *backend, size_t bytes) {
  return bytes >= MIB / 2 && (bytes >= 8L * MIB || backend->required_bytes >= 12L * MIB);
}

/* Pinning takes ten times as long as copying, and a small stage is sent less efficiently. What the
 * stages leave over serves the later mailboxes. */
static void pin_stages(Backend *backend) {
  if (backend->stages) return;
  const size_t required = backend->required_bytes;
  const size_t bytes = required < 128L * MIB ? MIB / 2 : required < 1024L * MIB ? 2 * MIB : 8 * MIB;
  backend_reserve_mailboxes(backend, bytes);
  backend->stage_bytes = (bytes - 1) / STAGES / PIECE * PIECE;
  backend->stages = backend_mailbox(backend, STAGES * backend->stage_bytes);
}

typedef struct Chunk {
  char *stage;
  size_t begin, bytes; /* no bytes past the end */
} Chunk;

static Chunk chunk_of(const Backend *backend, int64_t number, size_t all_bytes) {
  const size_t most = backend->stage_bytes;
  const size_t begin = number * most;
  const size_t left = begin < all_bytes ? all_bytes - begin : 0;
  return (Chunk){backend->stages + number % STAGES * most, begin, left < most ? left : most};
}

/* Past the caches, where the device would have to fetch it: that doubles the rate. */
static void write_to_stage(char *to, const char *from, size_t bytes) {
  size_t done = 0;
#ifdef __SSE2__
  for (; done + sizeof(__m128i) <= bytes; done += sizeof(__m128i))
    _mm_stream_si128((__m128i *)(to + done), _mm_loadu_si128((const __m128i *)(from + done)));
  _mm_sfence();
#endif
  memcpy(to + done, from + done, bytes - done);
}

static size_t piece_bytes(Chunk chunk, size_t at) {
  return chunk.bytes - at < PIECE ? chunk.bytes - at : PIECE;
}

/* Some cores stay free: OpenMP's threads spin when they are done, and the thread that launches
 * kernels would wait milliseconds for its turn. */
static int copying_threads(const Backend *backend) {
  const int busy = (int)(backend->stage_bytes / PIECE / 2); /* waking one costs several pieces */
  const int most = backend->threads - backend->threads / 4;
  return busy < most ? busy : most;
}

/* Queues a transfer, and waits for the one before it. */
static void send_next(Backend *backend, Send *send, void *to, const void *from, size_t bytes) {
  if (bytes && !backend_failed(backend)) send(backend, to, from, bytes);
  backend_await(backend, backend_fence(backend) - 1);
}

void staged_upload(Backend *backend, Send *send, void *to, const void *from, size_t bytes) {
  pin_stages(backend);
  if (backend_failed(backend)) return;
  backend_fence(backend);
  const int64_t chunks = (int64_t)((bytes + backend->stage_bytes - 1) / backend->stage_bytes);
#pragma omp parallel num_threads(copying_threads(backend))
  for (int64_t number = 0; number < chunks; number++) {
    const Chunk chunk = chunk_of(backend, number, bytes);
#pragma omp for schedule(dynamic)
    for (size_t at = 0; at < chunk.bytes; at += PIECE)
      write_to_stage(chunk.stage + at, (const char *)from + chunk.begin + at,
                     piece_bytes(chunk, at));
#pragma omp master
    send_next(backend, send, (char *)to + chunk.begin, chunk.stage, chunk.bytes);
  }
  backend_finish(backend);
}

static void fetch_chunk(Backend *backend, Send *send, const char *from, Chunk chunk) {
  send_next(backend, send, chunk.stage, chunk.bytes ? from + chunk.begin : NULL, chunk.bytes);
}

void staged_download(Backend *backend, Send *send, void *to, const void *from, size_t bytes) {
  pin_stages(backend);
  if (backend_failed(backend)) return;
  backend_fence(backend);
  for (int number = 0; number < STAGES - 1; number++)
    fetch_chunk(backend, send, from, chunk_of(backend, number, bytes));
  if (backend_failed(backend)) return;
  const int64_t chunks = (int64_t)((bytes + backend->stage_bytes - 1) / backend->stage_bytes);
  bool has_arrived[2] = {true, true}; /* for even and odd chunks */
#pragma omp parallel num_threads(copying_threads(backend))
  for (int64_t number = 0; number < chunks && has_arrived[number % 2]; number++) {
    const Chunk chunk = chunk_of(backend, number, bytes);
#pragma omp master
    {
      fetch_chunk(backend, send, from, chunk_of(backend, number + STAGES - 1, bytes));
      has_arrived[(number + 1) % 2] = !backend_failed(backend);
    }
#pragma omp for schedule(dynamic)
    for (size_t at = 0; at < chunk.bytes; at += PIECE)
      memcpy((char *)to + chunk.begin + at, chunk.stage + at, piece_bytes(chunk, at));
  }
}
