#include "backend/staging.h"

#include <omp.h>
#include <sched.h>
#include <stdatomic.h>
#include <string.h>
#ifdef __SSE2__
#include <emmintrin.h>
#endif

enum { STAGES = 4, PIECE = 1 << 14, MIB = 1 << 20 };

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

/* Past the caches, where the device would have to fetch it: that doubles the rate. A piece's pages
 * are read side by side, since the processor reads ahead only within each. */
static void write_to_stage(char *to, const char *from, size_t bytes) {
#ifdef __SSE2__
  enum { PAGE = 4096, LINE = 64 };
  if (bytes == PIECE) {
    for (size_t first = 0; first < PAGE; first += LINE)
      for (size_t line = first; line < PIECE; line += PAGE)
        for (size_t at = line; at < line + LINE; at += sizeof(__m128i))
          _mm_stream_si128((__m128i *)(to + at), _mm_loadu_si128((const __m128i *)(from + at)));
    _mm_sfence();
    return;
  }
#endif
  memcpy(to, from, bytes);
}

static size_t piece_bytes(Chunk chunk, size_t at) {
  return chunk.bytes - at < PIECE ? chunk.bytes - at : PIECE;
}

/* Some cores stay free: OpenMP's threads spin when they are done, and the thread that launches
 * kernels would wait milliseconds for its turn. */
static int copying_threads(const Backend *backend) {
  const int busy = (int)(backend->stage_bytes / PIECE) + 1; /* with the one that sends */
  const int most = backend->threads - backend->threads / 4;
  return busy < most ? busy : most;
}

/* Queues a transfer, and waits for the one before it. */
static void send_next(Backend *backend, Send *send, void *to, const void *from, size_t bytes) {
  if (bytes && !backend_failed(backend)) send(backend, to, from, bytes);
  backend_await(backend, backend_fence(backend) - 1);
}

/* An upload's threads never meet at a barrier. They fill the chunks piece by piece, as far ahead as
 * there are free stages. The first one sends them, and helps only with the one that it waits for.
 */
typedef struct Upload {
  Backend *backend;
  const char *from;
  size_t bytes;
  _Alignas(64) atomic_size_t claimed;      /* bytes */
  _Alignas(64) atomic_size_t arrived;      /* chunks, on the device */
  _Alignas(64) atomic_size_t held[STAGES]; /* bytes of the chunk that each stage is being given */
} Upload;

/* Returns false if none was left before the byte `end`. */
static bool fill_piece(Upload *upload, size_t end) {
  size_t begin = upload->claimed;
  while (begin < end && !atomic_compare_exchange_weak(&upload->claimed, &begin, begin + PIECE))
    continue;
  if (begin >= end) return false;
  const size_t number = begin / upload->backend->stage_bytes;
  const Chunk chunk = chunk_of(upload->backend, (int64_t)number, upload->bytes);
  const size_t bytes = piece_bytes(chunk, begin - chunk.begin);
  while (number >= upload->arrived + STAGES) sched_yield();
  write_to_stage(chunk.stage + (begin - chunk.begin), upload->from + begin, bytes);
  upload->held[number % STAGES] += bytes;
  return true;
}

static void send_chunks(Upload *upload, Send *send, char *to) {
  Backend *backend = upload->backend;
  for (size_t number = 0; number * backend->stage_bytes < upload->bytes; number++) {
    const Chunk chunk = chunk_of(backend, (int64_t)number, upload->bytes);
    while (upload->held[number % STAGES] < chunk.bytes)
      if (!fill_piece(upload, chunk.begin + chunk.bytes)) sched_yield();
    upload->held[number % STAGES] = 0;
    send_next(backend, send, to + chunk.begin, chunk.stage, chunk.bytes);
    upload->arrived = number;
  }
}

void staged_upload(Backend *backend, Send *send, void *to, const void *from, size_t bytes) {
  pin_stages(backend);
  if (backend_failed(backend)) return;
  backend_fence(backend);
  Upload upload = {.backend = backend, .from = from, .bytes = bytes};
#pragma omp parallel num_threads(copying_threads(backend))
  if (omp_get_thread_num() == 0)
    send_chunks(&upload, send, to);
  else
    while (fill_piece(&upload, bytes)) continue;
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
