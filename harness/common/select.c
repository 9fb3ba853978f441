/* Radix selection: each round counts one digit and keeps the values that share the answer's. */
#include "common/select.h"

#include "common/memory.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

enum { DIGIT_BITS = 16, DIGITS = 1 << DIGIT_BITS, SLICE_VALUES = 1 << 20, SORTED_BELOW = 4096 };

/* Doubles order as their bits do, once the sign bit is flipped and negative ones are inverted. */
static unsigned digit_of(double value, int shift) {
  uint64_t bits;
  memcpy(&bits, &value, sizeof bits);
  bits ^= bits >> 63 ? UINT64_MAX : (uint64_t)1 << 63;
  return (unsigned)(bits >> shift) % DIGITS;
}

static size_t slice_end(size_t slice, size_t count) {
  return (slice + 1) * SLICE_VALUES < count ? (slice + 1) * SLICE_VALUES : count;
}

/* Updates the count and the rank to suit the new array. */
static double *narrow(const double *values, size_t *count, size_t *rank, int shift) {
  const size_t total = *count, slices = (total + SLICE_VALUES - 1) / SLICE_VALUES;
  uint32_t(*tallies)[DIGITS] = must_allocate(slices, sizeof *tallies);
#pragma omp parallel for if (slices > 1)
  for (size_t slice = 0; slice < slices; slice++)
    for (size_t i = slice * SLICE_VALUES; i < slice_end(slice, total); i++)
      tallies[slice][digit_of(values[i], shift)]++;

  size_t *starts = must_allocate(slices + 1, sizeof *starts);
  unsigned digit = 0;
  for (;; *rank -= starts[slices], digit++) {
    for (size_t slice = 0; slice < slices; slice++)
      starts[slice + 1] = starts[slice] + tallies[slice][digit];
    if (*rank < starts[slices]) break;
  }

  *count = starts[slices];
  double *kept = must_allocate(*count, sizeof *kept);
#pragma omp parallel for if (slices > 1)
  for (size_t slice = 0; slice < slices; slice++)
    for (size_t i = slice * SLICE_VALUES, next = starts[slice]; i < slice_end(slice, total); i++)
      if (digit_of(values[i], shift) == digit) kept[next++] = values[i];
  free(starts);
  free(tallies);
  return kept;
}

static int compare_values(const void *a, const void *b) {
  const double x = *(const double *)a, y = *(const double *)b;
  return (x > y) - (x < y);
}

double value_at_rank(const double *values, size_t count, size_t rank) {
  double *kept = narrow(values, &count, &rank, 64 - DIGIT_BITS);
  for (int shift = 64 - 2 * DIGIT_BITS; shift >= 0 && count >= SORTED_BELOW; shift -= DIGIT_BITS) {
    double *fewer = narrow(kept, &count, &rank, shift);
    free(kept);
    kept = fewer;
  }
  /* Many values are left only if they are all equal. */
  if (count < SORTED_BELOW) qsort(kept, count, sizeof *kept, compare_values);
  const double value = kept[rank];
  free(kept);
  return value;
}
