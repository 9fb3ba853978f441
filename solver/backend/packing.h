/* Parcels that travel at half their size or less, without loss.
 *
 * The link to a device is slower than the host's memory, and observations seldom need all their
 * bits. Each piece of a packed parcel has a form, which says how to read it. A piece that fits no
 * form is a misfit, and is sent again as it is. */
#pragma once

#include "backend/declare.h"

#include <string.h>

enum { PACKED_PIECE = 1 << 14, PLAIN_PIECE = 2 * PACKED_PIECE };
/* A piece's pages are read side by side, since the processor reads ahead only within each. */
enum { PAGE = 4096, LINE = 64 };
enum {
  INDICES_A_PIECE = PLAIN_PIECE / sizeof(int32_t),
  NUMBERS_A_PIECE = PLAIN_PIECE / sizeof(double)
};

/* Indices keep their low 16 bits, and their form is the least of them. Numbers become floats, as a
 * feature detector gave them, or decimals, as a text file holds them: a sign, the pairs of places
 * after the point, and the digits. Seven of those always fit, for sizes from 10^-8 to 10^8. */
enum { MISFIT = -1, FORM_FLOATS, FORM_DECIMALS };
enum { DIGIT_BITS = 28, MOST_PAIRS = 7 };

/* Sorted indices take two bits each, if they rise by at most 1 within each flight of stairs. */
enum { STAIRS_A_FLIGHT = 32 };
typedef struct Flight {
  int32_t first;
  uint32_t rises; /* bit i: whether index i lies above the one before it */
} Flight;

struct Packer {
  int32_t (*pack)(void *to, const void *from); /* a piece; returns its form */
  size_t item_bytes, piece_bytes;              /* before packing, and after */
  bool makes_flights;
  const Packer *fallback;
};

/* A parcel on the back end. */
typedef struct Received {
  const void *data;
  const int32_t *forms; /* by piece, with ~n for misfit number n; NULL if it was not packed */
  const void *misfits;
  bool is_in_flights;
} Received;

/* The tightest. NULL where the processor is too slow to gain by them. */
C_LINKAGE const Packer *index_packer(void);
C_LINKAGE const Packer *number_packer(void);

static inline size_t pieces_of(const Parcel *parcel) {
  return (parcel->bytes + PLAIN_PIECE - 1) / PLAIN_PIECE;
}
static inline size_t sent_bytes(const Parcel *parcel) {
  return parcel->packer ? pieces_of(parcel) * parcel->packer->piece_bytes : parcel->bytes;
}
/* Writes whole pieces of what is sent, and notes their forms. `to` is aligned to 32 bytes. */
C_LINKAGE void pack_part(const Parcel *parcel, size_t begin, size_t bytes, char *to);
/* Falls back from its packer until samples of the parcel fit. Any thread may call it. */
C_LINKAGE void choose_packer(Parcel *parcel);

/* For kernels to read host memory, once it is delivered. On the CPU they read it where it lies, and
 * nothing has to be sent. It is packed where that looks worth while. */
C_LINKAGE Parcel make_parcel(Backend *backend, const void *host, size_t bytes,
                             const Packer *packer);
/* Waits for it. Call it once, in the errand of its delivery. */
C_LINKAGE Received receive_parcel(Backend *backend, const Parcel *parcel);
C_LINKAGE void release_received(Backend *backend, Received received);

PORTABLE int32_t received_index(Received from, uint64_t at) {
  if (!from.forms) return ((const int32_t *)from.data)[at];
  const int32_t form = from.forms[at / INDICES_A_PIECE];
  const int32_t *misfits = (const int32_t *)from.misfits;
  if (form < 0) return misfits[(uint64_t)~form * INDICES_A_PIECE + at % INDICES_A_PIECE];
  if (!from.is_in_flights) return form + (uint16_t)(((const uint16_t *)from.data)[at] - form);
  const Flight flight = ((const Flight *)from.data)[at / STAIRS_A_FLIGHT];
  return flight.first + ONES_IN(flight.rises << (STAIRS_A_FLIGHT - 1 - at % STAIRS_A_FLIGHT));
}

/* Both parts of the quotient are exact, so it is rounded as the text was when it was read. */
PORTABLE double decimal_value(uint32_t code) {
  const uint32_t pairs = code >> DIGIT_BITS & MOST_PAIRS;
  const double scale = (pairs & 1 ? 1e2 : 1) * (pairs & 2 ? 1e4 : 1) * (pairs & 4 ? 1e8 : 1);
  const double size = (code & ((1U << DIGIT_BITS) - 1)) / scale;
  return code >> 31 ? -size : size;
}

PORTABLE double received_number(Received from, uint64_t at) {
  if (!from.forms) return ((const double *)from.data)[at];
  const int32_t form = from.forms[at / NUMBERS_A_PIECE];
  const uint32_t code = ((const uint32_t *)from.data)[at];
  if (form == FORM_DECIMALS) return decimal_value(code);
  if (form < 0)
    return ((const double *)from.misfits)[(uint64_t)~form * NUMBERS_A_PIECE + at % NUMBERS_A_PIECE];
  float value;
  memcpy(&value, &code, sizeof value);
  return value;
}
