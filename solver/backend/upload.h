/* What the threads of an upload through the stages share. */
#pragma once

#include "backend/stages.h"

#include <stdatomic.h>

typedef void Chore(void *context);

struct Upload {
  const Backend *owner; /* of the stages */
  Backend *sender;
  Parcel *parcels;
  atomic_int jobs_taken, jobs_done; /* before a delivery's chunks are numbered */
  atomic_bool is_numbered;
  size_t first_chunks[MOST_PARCELS + 1];
  _Alignas(64) atomic_size_t claimed;      /* bytes, as if all chunks were full */
  _Alignas(64) atomic_size_t arrived;      /* chunks, on the device */
  atomic_bool has_failed;                  /* set before a chunk that was lost counts as arrived */
  _Alignas(64) atomic_size_t held[STAGES]; /* bytes of the chunk that each stage is being given */
  _Alignas(64) Chore *_Atomic chore;       /* until a thread takes it */
  void *chore_context;
  atomic_bool has_chore; /* until it is done */
  atomic_bool errand_is_over;
};

static inline size_t all_chunks(const Upload *upload) { return upload->first_chunks[MOST_PARCELS]; }

void number_chunks(Upload *upload);
/* Waits until its stage is free. Returns false if none was left before the chunk `end`. */
bool fill_piece(Upload *upload, size_t end);
/* All of them, as they become full. They have arrived on return. */
void send_chunks(Upload *upload, Send *send);
