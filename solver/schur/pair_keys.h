/* Sorting pairs (row, column) of views or blocks, and finding the distinct ones. */
#pragma once

#include "backend/declare.h"

/* A key is the row above the column, in as few bytes as backend_sort takes. */
typedef struct PairKeys {
  void *keys;
  uint32_t *values;
  int64_t count;
  int bits; /* of a row or a column */
} PairKeys;

typedef struct DistinctPairs {
  int64_t count;
  int32_t *rows, *columns;
  uint32_t *starts; /* by pair, and one more: its first place among the sorted keys */
} DistinctPairs;

/* Room for `count` pairs of numbers below `order`. Fails early if they cannot be sorted. */
C_LINKAGE PairKeys pair_keys_create(Backend *backend, int64_t count, int64_t order);
/* Sorts, stably. Of `pairs`, only the values remain. */
C_LINKAGE DistinctPairs sort_pairs(Backend *backend, PairKeys *pairs);
C_LINKAGE void distinct_pairs_release(Backend *backend, DistinctPairs pairs);

PORTABLE bool has_wide_keys(const PairKeys *pairs) { return 2 * pairs->bits > 32; }

PORTABLE void put_pair(const PairKeys *pairs, int64_t at, int32_t row, int32_t column,
                       uint32_t value) {
  const uint64_t key = (uint64_t)row << pairs->bits | (uint32_t)column;
  if (has_wide_keys(pairs))
    ((uint64_t *)pairs->keys)[at] = key;
  else
    ((uint32_t *)pairs->keys)[at] = (uint32_t)key;
  pairs->values[at] = value;
}

enum { KEYS_IN_LOT = 16 };

typedef struct FindDistinct {
  PairKeys sorted;
  uint32_t *lot_starts; /* by lot of keys: its first distinct pair */
  DistinctPairs distinct;
} FindDistinct;
DECLARE_KERNEL(count_distinct, FindDistinct); /* by lot */
DECLARE_KERNEL(list_distinct, FindDistinct);  /* by lot */
