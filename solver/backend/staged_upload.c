/* Uploads through the stages. No barrier separates the chunks. Threads fill them piece by piece, as
 * far ahead as there are free stages. One sends them, and helps only with the chunk that it waits
 * for. */
#include "backend/upload.h"

#include <omp.h>
#include <sched.h>
#include <string.h>
#ifdef __SSE2__
#include <emmintrin.h>
#endif

/* Past the caches, where the device would have to fetch it: that doubles the rate. */
static void write_to_stage(char *to, const char *from, size_t bytes) {
#ifdef __SSE2__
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

void number_chunks(Upload *upload) {
  for (int i = 0; i < MOST_PARCELS; i++)
    upload->first_chunks[i + 1] =
        upload->first_chunks[i] + chunks_for(upload->owner, sent_bytes(&upload->parcels[i]));
}

static const Parcel *find_chunk(const Upload *upload, size_t number, Chunk *chunk) {
  int i = 0;
  while (number >= upload->first_chunks[i + 1]) i++;
  *chunk =
      chunk_of(upload->owner, upload->first_chunks[i], number, sent_bytes(&upload->parcels[i]));
  return &upload->parcels[i];
}

static void write_piece(const Parcel *parcel, Chunk chunk, size_t at) {
  const size_t begin = chunk.begin + at;
  if (parcel->packer)
    pack_part(parcel, begin, piece_bytes(chunk, at), chunk.stage + at);
  else
    write_to_stage(chunk.stage + at, (const char *)parcel->from + begin, piece_bytes(chunk, at));
}

bool fill_piece(Upload *upload, size_t end) {
  const size_t stage_bytes = upload->owner->stage_bytes;
  size_t claim = upload->claimed;
  do {
    if (claim >= end * stage_bytes) return false;
  } while (!atomic_compare_exchange_weak(&upload->claimed, &claim, claim + PIECE));
  const size_t number = claim / stage_bytes;
  const size_t at = claim % stage_bytes;
  Chunk chunk;
  const Parcel *parcel = find_chunk(upload, number, &chunk);
  if (at >= chunk.bytes) return true;
  while (number >= upload->arrived + STAGES) sched_yield();
  if (!upload->has_failed) write_piece(parcel, chunk, at);
  upload->held[number % STAGES] += piece_bytes(chunk, at);
  return true;
}

static void announce(Upload *upload, size_t arrived) {
  if (backend_failed(upload->sender)) upload->has_failed = true;
  upload->arrived = arrived;
}

void send_chunks(Upload *upload, Send *send) {
  const size_t chunks = all_chunks(upload);
  backend_fence(upload->sender);
  for (size_t number = 0; number < chunks; number++) {
    Chunk chunk;
    char *to = find_chunk(upload, number, &chunk)->to; /* NULL after a failure */
    while (upload->held[number % STAGES] < chunk.bytes)
      if (!fill_piece(upload, number + 1)) sched_yield();
    upload->held[number % STAGES] = 0;
    send_next(upload->sender, send, to ? to + chunk.begin : NULL, chunk.stage, chunk.bytes);
    announce(upload, number);
  }
  backend_finish(upload->sender);
  announce(upload, chunks);
}

void staged_upload(Backend *backend, Send *send, void *to, const void *from, size_t bytes) {
  pin_stages(backend);
  if (backend_failed(backend)) return;
  Parcel parcels[MOST_PARCELS] = {{.to = to, .from = from, .bytes = bytes}};
  Upload upload = {.owner = backend, .sender = backend, .parcels = parcels};
  number_chunks(&upload);
#pragma omp parallel num_threads(copying_threads(backend))
  if (omp_get_thread_num() == 0)
    send_chunks(&upload, send);
  else
    while (fill_piece(&upload, all_chunks(&upload))) continue;
}
