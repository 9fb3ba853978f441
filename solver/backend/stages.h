/* The ring of pinned stages, for the two directions of staging.h. */
#pragma once

#include "backend/packing.h"
#include "backend/staging.h"

/* A transfer is cut into chunks, each of which fills a stage. Threads copy them piece by piece. */
enum { STAGES = 4, PIECE = PACKED_PIECE };

typedef struct Chunk {
  char *stage;
  size_t begin, bytes; /* no bytes past the end */
} Chunk;

/* Chunk `number` of a transfer whose first chunk is the ring's number `first`. */
static inline Chunk chunk_of(const Backend *backend, size_t first, size_t number,
                             size_t all_bytes) {
  const size_t most = backend->stage_bytes;
  const size_t begin = (number - first) * most;
  const size_t left = begin < all_bytes ? all_bytes - begin : 0;
  return (Chunk){backend->stages + number % STAGES * most, begin, left < most ? left : most};
}

static inline size_t chunks_for(const Backend *backend, size_t bytes) {
  return (bytes + backend->stage_bytes - 1) / backend->stage_bytes;
}

static inline size_t piece_bytes(Chunk chunk, size_t at) {
  return chunk.bytes - at < PIECE ? chunk.bytes - at : PIECE;
}

/* Threads may fill the stages before they are pinned. `pin_stages` makes them if need be. */
void make_stages(Backend *backend);
void pin_stages(Backend *backend);
int copying_threads(const Backend *backend);
/* Queues a transfer, and waits for the one before it. */
void send_next(Backend *backend, Send *send, void *to, const void *from, size_t bytes);
