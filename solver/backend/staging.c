/* The stages, and downloads through them. */
#include "backend/stages.h"

#include <string.h>

enum { MIB = 1 << 20 };
/* What the stages leave over of their room serves the later mailboxes. */
enum { LEFT_OVER = STAGES * PIECE };

bool is_worth_staging(const Backend *backend, size_t bytes) {
  if (backend->upload) return false; /* it has the stages */
  return bytes >= MIB / 2 && (bytes >= 8L * MIB || backend->required_bytes >= 12L * MIB);
}

/* Touching and pinning take longer than copying, and a small stage is sent less efficiently. Less
 * than a huge page would be slower to pin, the more so while many threads touch it. */
static size_t room_for_stages(const Backend *backend) {
  const size_t required = backend->required_bytes;
  return required < 128L * MIB ? HUGE_PAGE : required < 1024L * MIB ? 4 * MIB : 8 * MIB;
}

void make_stages(Backend *backend) {
  if (backend->stages) return;
  const size_t bytes = room_for_stages(backend);
  backend->stage_bytes = (bytes - LEFT_OVER) / STAGES;
  backend->stages = backend_pages(backend, bytes);
}

void pin_stages(Backend *backend) {
  make_stages(backend);
  if (backend->has_pinned_stages || !backend->operations->pin || backend_failed(backend)) return;
  backend->has_pinned_stages = true;
  const size_t bytes = STAGES * backend->stage_bytes;
  if (!backend->operations->pin(backend, backend->stages, bytes + LEFT_OVER)) return;
  backend->spare_mailbox = backend->stages + bytes;
  backend->spare_mailbox_bytes = LEFT_OVER;
}

/* A core or more stays free: OpenMP's threads spin when they are done, and the thread that launches
 * kernels would wait milliseconds for its turn. */
int copying_threads(const Backend *backend) {
  const int busy =
      (int)(room_for_stages(backend) / STAGES / PIECE) + 1; /* with the one that sends */
  const int most = backend->threads - (backend->threads + 12) / 16;
  return busy < most ? busy : most;
}

void send_next(Backend *backend, Send *send, void *to, const void *from, size_t bytes) {
  if (bytes && !backend_failed(backend)) send(backend, to, from, bytes);
  backend_await(backend, backend_fence(backend) - 1);
}

static void fetch_chunk(Backend *backend, Send *send, const char *from, Chunk chunk) {
  send_next(backend, send, chunk.stage, chunk.bytes ? from + chunk.begin : NULL, chunk.bytes);
}

void staged_download(Backend *backend, Send *send, void *to, const void *from, size_t bytes) {
  pin_stages(backend);
  if (backend_failed(backend)) return;
  backend_fence(backend);
  for (int number = 0; number < STAGES - 1; number++)
    fetch_chunk(backend, send, from, chunk_of(backend, 0, number, bytes));
  if (backend_failed(backend)) return;
  const size_t chunks = chunks_for(backend, bytes);
  bool has_arrived[2] = {true, true}; /* for even and odd chunks */
#pragma omp parallel num_threads(copying_threads(backend))
  for (size_t number = 0; number < chunks && has_arrived[number % 2]; number++) {
    const Chunk chunk = chunk_of(backend, 0, number, bytes);
#pragma omp master
    {
      fetch_chunk(backend, send, from, chunk_of(backend, 0, number + STAGES - 1, bytes));
      has_arrived[(number + 1) % 2] = !backend_failed(backend);
    }
#pragma omp for schedule(dynamic)
    for (size_t at = 0; at < chunk.bytes; at += PIECE)
      memcpy((char *)to + chunk.begin + at, chunk.stage + at, piece_bytes(chunk, at));
  }
}
