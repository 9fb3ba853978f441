#include "backend/packing.h"

#include "backend/staging.h"

#include <sys/param.h>

/* Below this, the calls that send the forms take as long as packing saves. */
enum { LEAST_PACKED_BYTES = 1 << 23 };

int32_t pack_piece(const Parcel *parcel, size_t piece, void *to) {
  const char *from = (const char *)parcel->from + piece * PLAIN_PIECE;
  const size_t left = parcel->bytes - piece * PLAIN_PIECE;
  if (left >= PLAIN_PIECE) return parcel->pack(to, from);
  /* The last piece is filled up with copies of itself, which change no form. */
  _Alignas(double) char whole[PLAIN_PIECE];
  for (size_t at = 0; at < PLAIN_PIECE; at += left)
    memcpy(whole + at, from, MIN(left, PLAIN_PIECE - at));
  return parcel->pack(to, whole);
}

/* A misfit takes several times as long to send as a piece that was never packed. */
static bool samples_fit(const Parcel *parcel) {
  enum { SAMPLES = 3 };
  _Alignas(32) char packed[PACKED_PIECE];
  for (size_t i = 0; i < SAMPLES; i++)
    if (pack_piece(parcel, (2 * i + 1) * pieces_of(parcel) / 2 / SAMPLES, packed) == MISFIT)
      return false;
  return true;
}

Parcel make_parcel(Backend *backend, const void *host, size_t bytes, Packer *pack) {
  if (!backend_is_device(backend)) return (Parcel){.to = (void *)host};
  Parcel parcel = {.from = host, .bytes = bytes, .pack = pack};
  /* Only the stages pack, and a delivery goes through them if any of its parcels is worth it. */
  if (pack && bytes >= LEAST_PACKED_BYTES && is_worth_staging(backend, bytes) &&
      samples_fit(&parcel))
    parcel.forms = backend_host(backend, (int64_t)pieces_of(&parcel), sizeof *parcel.forms);
  parcel.to = backend_allocate_apart(backend, sent_bytes(&parcel));
  return parcel;
}

/* Neighbours go in one transfer. */
static void send_misfits(Backend *backend, const Parcel *parcel, char *to) {
  const size_t pieces = pieces_of(parcel);
  for (size_t first = 0, end = 0; first < pieces; first = ++end) {
    while (end < pieces && parcel->forms[end] < 0) end++;
    const size_t bytes = MIN(end * PLAIN_PIECE, parcel->bytes) - first * PLAIN_PIECE;
    backend_upload(backend, to, (const char *)parcel->from + first * PLAIN_PIECE, bytes);
    to += bytes;
  }
}

Received receive_parcel(Backend *backend, const Parcel *parcel) {
  backend_await_parcel(backend, parcel->to);
  if (!parcel->forms || backend_failed(backend)) return (Received){.data = parcel->to};
  const int64_t pieces = (int64_t)pieces_of(parcel);
  int32_t count = 0;
  for (int64_t piece = 0; piece < pieces; piece++)
    if (parcel->forms[piece] == MISFIT) parcel->forms[piece] = ~count++;
  char *misfits = count ? backend_allocate(backend, count, PLAIN_PIECE) : NULL;
  if (misfits) send_misfits(backend, parcel, misfits);
  const int32_t *forms = backend_duplicate(backend, parcel->forms, pieces, sizeof *forms);
  backend_release(backend, parcel->forms);
  return (Received){parcel->to, forms, misfits};
}

void release_received(Backend *backend, Received received) {
  backend_release(backend, received.misfits);
  backend_release(backend, received.forms);
  backend_release(backend, received.data);
}
