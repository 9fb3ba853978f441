#include "backend/packing.h"

#include "backend/staging.h"

#include <sys/param.h>

/* Below this, the calls that send the forms take as long as packing saves. */
enum { LEAST_PACKED_BYTES = 1 << 23 };

/* The last piece is filled up with its last item, which changes no form. */
__attribute__((noinline)) /* its array would make every caller touch more of the stack */
static int32_t
pack_last_piece(const Packer *packer, void *to, const char *from, size_t bytes) {
  _Alignas(double) uint32_t words[PLAIN_PIECE / sizeof(uint32_t)];
  memcpy(words, from, bytes);
  const size_t end = bytes / sizeof *words;
  const uint32_t last[2] = {words[end - packer->item_bytes / sizeof *words], words[end - 1]};
  for (size_t i = end; i < sizeof words / sizeof *words; i++) words[i] = last[i % 2];
  return packer->pack(to, words);
}

static int32_t pack_piece(const Parcel *parcel, size_t piece, void *to) {
  const char *from = (const char *)parcel->from + piece * PLAIN_PIECE;
  const size_t left = parcel->bytes - piece * PLAIN_PIECE;
  return left >= PLAIN_PIECE ? parcel->packer->pack(to, from)
                             : pack_last_piece(parcel->packer, to, from, left);
}

void pack_part(const Parcel *parcel, size_t begin, size_t bytes, char *to) {
  const size_t size = parcel->packer->piece_bytes;
  for (size_t at = 0, piece = begin / size; at < bytes; at += size, piece++)
    parcel->forms[piece] = pack_piece(parcel, piece, to + at);
}

/* A misfit takes several times as long to send as a piece that was never packed. A packer
 * that has a fallback gains less over that, so it must be surer. */
static bool samples_fit(const Parcel *parcel) {
  const size_t samples = parcel->packer->fallback ? 15 : 3;
  _Alignas(32) char packed[PACKED_PIECE];
  for (size_t i = 0; i < samples; i++)
    if (pack_piece(parcel, (2 * i + 1) * pieces_of(parcel) / 2 / samples, packed) == MISFIT)
      return false;
  return true;
}

void choose_packer(Parcel *parcel) {
  while (parcel->packer && !samples_fit(parcel)) parcel->packer = parcel->packer->fallback;
}

Parcel make_parcel(Backend *backend, const void *host, size_t bytes, const Packer *packer) {
  if (!backend_is_device(backend)) return (Parcel){.to = (void *)host};
  Parcel parcel = {.from = host, .bytes = bytes};
  /* Only the stages pack, and a delivery goes through them if any of its parcels is worth it. */
  if (packer && bytes >= LEAST_PACKED_BYTES && is_worth_staging(backend, bytes)) {
    parcel.packer = packer;
    parcel.forms = backend_host(backend, (int64_t)pieces_of(&parcel), sizeof *parcel.forms);
  }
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
  backend_await_parcel(backend, parcel);
  if (!parcel->packer || backend_failed(backend)) return (Received){.data = parcel->to};
  const int64_t pieces = (int64_t)pieces_of(parcel);
  int32_t count = 0;
  for (int64_t piece = 0; piece < pieces; piece++)
    if (parcel->forms[piece] == MISFIT) parcel->forms[piece] = ~count++;
  char *misfits = count ? backend_allocate(backend, count, PLAIN_PIECE) : NULL;
  if (misfits) send_misfits(backend, parcel, misfits);
  const int32_t *forms = backend_duplicate(backend, parcel->forms, pieces, sizeof *forms);
  backend_release(backend, parcel->forms);
  return (Received){parcel->to, forms, misfits, parcel->packer->makes_flights};
}

void release_received(Backend *backend, Received received) {
  backend_release(backend, received.misfits);
  backend_release(backend, received.forms);
  backend_release(backend, received.data);
}
