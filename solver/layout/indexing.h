/* Sorting indices into groups, on the back end. */
#pragma once

#include "backend/declare.h"

/* The bits that the numbers below `count` take. */
static inline int bits_for(int64_t count) {
  return count > 1 ? 64 - __builtin_clzll((uint64_t)count - 1) : 0;
}

/* backend_sort, for keys of at most 32 bits. */
C_LINKAGE void sort_by_keys(Backend *backend, uint32_t **keys, uint32_t **values, int64_t count,
                            int bits);
/* Sorts `count` keys, and returns the index that each had before. */
C_LINKAGE uint32_t *sort_indices(Backend *backend, uint32_t **keys, int64_t count, int bits);

/* For sorted keys, and each g up to and with `groups`: the first index with key >> shift >= g. */
C_LINKAGE uint32_t *group_starts(Backend *backend, const uint32_t *keys, int64_t count, int shift,
                                 int64_t groups);

typedef struct CountUp {
  uint32_t *values;
} CountUp;
DECLARE_KERNEL(count_up, CountUp);

typedef struct MarkStarts {
  const uint32_t *keys;
  int64_t count, groups;
  int shift;
  uint32_t *starts;
} MarkStarts;
DECLARE_KERNEL(mark_starts, MarkStarts);
