/* A stable radix sort of pairs, least significant digit first, on all threads. */
#include "backend/cpu/cpu.h"

enum { DIGIT_BITS = 11, DIGITS = 1 << DIGIT_BITS, PART_GRAIN = 1 << 15 };

static inline uint64_t key_at(const void *keys, int64_t index, bool wide) {
  return wide ? ((const uint64_t *)keys)[index] : ((const uint32_t *)keys)[index];
}

static bool is_sorted(const Backend *backend, const void *keys, int64_t count, bool wide) {
  int64_t descents = 0;
#pragma omp parallel for reduction(+ : descents) num_threads(backend->threads) if (count > PART_GRAIN)
  for (int64_t i = 1; i < count; i++) descents += key_at(keys, i, wide) < key_at(keys, i - 1, wide);
  return !descents;
}

typedef struct Round {
  const void *keys;
  const uint32_t *values;
  void *sorted_keys;
  uint32_t *sorted_values;
  uint32_t (*places)[DIGITS]; /* by part */
  int64_t count, parts;
  int shift;
  bool wide;
} Round;

static void count_digits(Round round, int64_t part) {
  uint32_t *places = round.places[part];
  for (int digit = 0; digit < DIGITS; digit++) places[digit] = 0;
  const int64_t end = round.count * (part + 1) / round.parts;
  for (int64_t i = round.count * part / round.parts; i < end; i++)
    places[key_at(round.keys, i, round.wide) >> round.shift & (DIGITS - 1)]++;
}

static void place_pairs(Round round, int64_t part) {
  uint32_t *places = round.places[part];
  const int64_t end = round.count * (part + 1) / round.parts;
  for (int64_t i = round.count * part / round.parts; i < end; i++) {
    const uint64_t key = key_at(round.keys, i, round.wide);
    const uint32_t place = places[key >> round.shift & (DIGITS - 1)]++;
    round.sorted_values[place] = round.values[i];
    if (round.wide)
      ((uint64_t *)round.sorted_keys)[place] = key;
    else
      ((uint32_t *)round.sorted_keys)[place] = (uint32_t)key;
  }
}

static void sort_by_digit(const Backend *backend, Round round) {
#pragma omp parallel for num_threads(backend->threads) if (round.parts > 1)
  for (int64_t part = 0; part < round.parts; part++) count_digits(round, part);
  uint32_t total = 0;
  for (int digit = 0; digit < DIGITS; digit++)
    for (int64_t part = 0; part < round.parts; part++) {
      const uint32_t count = round.places[part][digit];
      round.places[part][digit] = total;
      total += count;
    }
#pragma omp parallel for num_threads(backend->threads) if (round.parts > 1)
  for (int64_t part = 0; part < round.parts; part++) place_pairs(round, part);
}

bool cpu_sort(Backend *backend, void *keys[2], uint32_t *values[2], int64_t count, int bits) {
  const bool wide = bits > 32;
  if (is_sorted(backend, keys[0], count, wide)) return false;
  const int64_t most_parts = count / PART_GRAIN + 1;
  const int64_t parts = most_parts < backend->threads ? most_parts : backend->threads;
  uint32_t(*places)[DIGITS] = backend_host(backend, parts, sizeof *places);
  if (!places) return false;
  int from = 0;
  for (int shift = 0; shift < bits; shift += DIGIT_BITS, from = !from)
    sort_by_digit(backend, (Round){keys[from], values[from], keys[!from], values[!from], places,
                                   count, parts, shift, wide});
  backend_release(backend, places);
  return from;
}
