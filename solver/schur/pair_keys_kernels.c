#include "backend/kernel.h"
#include "schur/pair_keys.h"

DEVICE uint64_t pair_key(const PairKeys *pairs, int64_t at) {
  if (has_wide_keys(pairs)) return ((const uint64_t *)pairs->keys)[at];
  return ((const uint32_t *)pairs->keys)[at];
}

DEVICE bool is_new_pair(const PairKeys *pairs, int64_t at) {
  return at < pairs->count && (at == 0 || pair_key(pairs, at) != pair_key(pairs, at - 1));
}

KERNEL(count_distinct, ITEMS) {
  uint32_t count = 0;
  for (int i = 0; i < KEYS_IN_LOT; i++)
    count += is_new_pair(&args->sorted, index * KEYS_IN_LOT + i);
  args->lot_starts[index] = count;
}

KERNEL(list_distinct, ITEMS) {
  const DistinctPairs *distinct = &args->distinct;
  const int bits = args->sorted.bits;
  uint32_t next = args->lot_starts[index];
  for (int64_t at = index * KEYS_IN_LOT; next < args->lot_starts[index + 1]; at++) {
    if (!is_new_pair(&args->sorted, at)) continue;
    const uint64_t key = pair_key(&args->sorted, at);
    distinct->rows[next] = (int32_t)(key >> bits);
    distinct->columns[next] = (int32_t)(key & ((1ULL << bits) - 1));
    distinct->starts[next++] = (uint32_t)at;
  }
  if (index == 0) distinct->starts[distinct->count] = (uint32_t)args->sorted.count;
}
