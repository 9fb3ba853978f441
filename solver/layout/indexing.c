#include "layout/indexing.h"

void sort_by_keys(Backend *backend, uint32_t **keys, uint32_t **values, int64_t count, int bits) {
  void *sorted = *keys;
  backend_sort(backend, &sorted, values, count, bits);
  *keys = sorted;
}

uint32_t *sort_indices(Backend *backend, uint32_t **keys, int64_t count, int bits) {
  uint32_t *indices = backend_allocate(backend, count, sizeof *indices);
  count_up(backend, count, &(CountUp){indices});
  sort_by_keys(backend, keys, &indices, count, bits);
  return indices;
}

uint32_t *group_starts(Backend *backend, const uint32_t *keys, int64_t count, int shift,
                       int64_t groups) {
  uint32_t *starts = backend_allocate(backend, groups + 1, sizeof *starts);
  mark_starts(backend, count + 1, &(MarkStarts){keys, count, groups, shift, starts});
  return starts;
}
