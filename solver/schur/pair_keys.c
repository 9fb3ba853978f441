#include "schur/pair_keys.h"

#include "layout/indexing.h"

PairKeys pair_keys_create(Backend *backend, int64_t count, int64_t order) {
  PairKeys pairs = {.count = count, .bits = bits_for(order)};
  const size_t key_bytes = has_wide_keys(&pairs) ? sizeof(uint64_t) : sizeof(uint32_t);
  backend_require(backend, 2.0 * (double)count * (double)(key_bytes + sizeof(uint32_t)));
  if (count >= UINT32_MAX)
    backend_fail(backend, SHEAF_UNSUPPORTED,
                 "forming the Schur complement takes %lld pairs of observations, and the limit is "
                 "%u; iterative_schur with schur_jacobi does not form it",
                 (long long)count, UINT32_MAX - 1);
  pairs.keys = backend_allocate(backend, count, key_bytes);
  pairs.values = backend_allocate(backend, count, sizeof(uint32_t));
  return pairs;
}

DistinctPairs sort_pairs(Backend *backend, PairKeys *pairs) {
  backend_sort(backend, &pairs->keys, &pairs->values, pairs->count, 2 * pairs->bits);
  const int64_t lots = pairs->count / KEYS_IN_LOT + 1;
  FindDistinct find = {.sorted = *pairs,
                       .lot_starts = backend_allocate(backend, lots + 1, sizeof(uint32_t))};
  count_distinct(backend, lots, &find);
  const int64_t count = backend_scan(backend, find.lot_starts, lots, sizeof(uint32_t));
  find.distinct.count = count;
  find.distinct.rows = backend_allocate(backend, count, sizeof(int32_t));
  find.distinct.columns = backend_allocate(backend, count, sizeof(int32_t));
  find.distinct.starts = backend_allocate(backend, count + 1, sizeof(uint32_t));
  list_distinct(backend, lots, &find);
  backend_release(backend, find.lot_starts);
  backend_release(backend, pairs->keys);
  pairs->keys = NULL;
  return find.distinct;
}

void distinct_pairs_release(Backend *backend, DistinctPairs pairs) {
  backend_release(backend, pairs.rows);
  backend_release(backend, pairs.columns);
  backend_release(backend, pairs.starts);
}
