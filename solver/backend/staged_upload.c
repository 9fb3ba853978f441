/* Uploads through the stages. No barrier separates the chunks. Threads fill them piece by piece, as
 * far ahead as there are free stages. One sends them, and helps only with the chunk that it waits
 * for. */
#include "backend/stages.h"

#include <omp.h>
#include <sched.h>
#include <stdatomic.h>
#include <string.h>
#ifdef __SSE2__
#include <emmintrin.h>
#endif

typedef void Chore(void *context);

struct Upload {
  const Backend *owner; /* of the stages */
  Backend *sender;
  const Parcel *parcels;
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

static void number_chunks(Upload *upload) {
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

/* Returns false if none was left before the chunk `end`. */
static bool fill_piece(Upload *upload, size_t end) {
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
  const size_t begin = chunk.begin + at;
  if (parcel->forms)
    parcel->forms[begin / PIECE] = pack_piece(parcel, begin / PIECE, chunk.stage + at);
  else
    write_to_stage(chunk.stage + at, (const char *)parcel->from + begin, piece_bytes(chunk, at));
  upload->held[number % STAGES] += piece_bytes(chunk, at);
  return true;
}

static void take_chore(Upload *upload) {
  Chore *chore = upload->chore ? atomic_exchange(&upload->chore, NULL) : NULL;
  if (!chore) return;
  chore(upload->chore_context);
  upload->has_chore = false;
}

static void fill_chunks(Upload *upload) {
  while (fill_piece(upload, upload->first_chunks[MOST_PARCELS])) take_chore(upload);
}

/* With many views and few observations, the pieces may all be gone before a chore comes. */
static void stand_by(Upload *upload) {
  for (; !upload->errand_is_over; sched_yield()) take_chore(upload);
}

static void announce(Upload *upload, size_t arrived) {
  if (backend_failed(upload->sender)) upload->has_failed = true;
  upload->arrived = arrived;
}

static void send_chunks(Upload *upload, Send *send) {
  const size_t chunks = upload->first_chunks[MOST_PARCELS];
  backend_fence(upload->sender);
  for (size_t number = 0; number < chunks; number++) {
    Chunk chunk;
    char *to = find_chunk(upload, number, &chunk)->to;
    while (upload->held[number % STAGES] < chunk.bytes)
      if (!fill_piece(upload, number + 1)) sched_yield();
    upload->held[number % STAGES] = 0;
    send_next(upload->sender, send, to + chunk.begin, chunk.stage, chunk.bytes);
    announce(upload, number);
  }
  backend_finish(upload->sender);
  announce(upload, chunks);
}

void staged_upload(Backend *backend, Send *send, void *to, const void *from, size_t bytes) {
  pin_stages(backend);
  if (backend_failed(backend)) return;
  const Parcel parcels[MOST_PARCELS] = {{.to = to, .from = from, .bytes = bytes}};
  Upload upload = {.owner = backend, .sender = backend, .parcels = parcels};
  number_chunks(&upload);
#pragma omp parallel num_threads(copying_threads(backend))
  if (omp_get_thread_num() == 0)
    send_chunks(&upload, send);
  else
    fill_chunks(&upload);
}

static void share_failure(Backend *backend, const Backend *sender) {
  if (!backend_failed(backend)) backend->failure = sender->failure;
}

void backend_await_parcel(Backend *backend, const void *to) {
  Upload *upload = backend->upload;
  if (!upload) return;
  for (int i = 0; i < MOST_PARCELS; i++)
    while (upload->parcels[i].to == to && upload->arrived < upload->first_chunks[i + 1])
      if (!fill_piece(upload, upload->first_chunks[i + 1])) sched_yield();
  if (upload->has_failed) share_failure(backend, upload->sender);
}

void backend_hand_off(Backend *backend, Chore *chore, void *context) {
  if (backend_failed(backend)) return;
  Upload *upload = backend->upload;
  if (upload) {
    backend_await_chores(backend);
    upload->has_chore = true;
    upload->chore_context = context;
    upload->chore = chore;
  } else {
    chore(context);
  }
}

void backend_await_chores(const Backend *backend) {
  if (!backend->upload) return;
  take_chore(backend->upload);
  while (backend->upload->has_chore) sched_yield();
}

static void prepare_delivery(Backend *backend, Upload *upload, void (*open)(Backend *)) {
  open(upload->sender); /* not on the sender's thread, where it takes thrice as long */
  pin_stages(backend);
  backend_finish(backend); /* queued work may use memory that has since gone to a parcel */
  if (!backend_failed(backend)) number_chunks(upload);
  backend->upload = upload;
}

void staged_delivery(Backend *backend, Send *send, void (*open)(Backend *),
                     const Delivery *delivery) {
  Backend courier = {.device = backend->device, .required_bytes = backend->required_bytes};
  Backend newcomer = {.operations = backend->operations, .device = backend->device};
  Upload upload = {.owner = backend, .sender = &courier, .parcels = delivery->parcels};
#pragma omp parallel num_threads(copying_threads(backend))
  {
    const int thread = omp_get_thread_num();
    const bool sends = thread == (omp_get_num_threads() > 1);
    if (sends) backend_activate(&newcomer); /* a thread's first call to the driver is slow */
    if (thread == 0) prepare_delivery(backend, &upload, open);
#pragma omp barrier
    if (sends) {
      backend_activate(&courier);
      send_chunks(&upload, send);
    }
    if (thread == 0) {
      delivery->errand(delivery->context);
      backend_await_chores(backend);
      upload.errand_is_over = true;
    }
    fill_chunks(&upload);
    if (thread == omp_get_num_threads() - 1) stand_by(&upload);
  }
  backend->upload = NULL;
  backend_close(&courier);
  share_failure(backend, &courier);
}
