#include "layout/indexing.h"

uint32_t *sort_indices(Backend *backend, uint32_t **keys, int64_t count, int bits) {
  uint32_t *indices = backend_allocate(backend, count, sizeof *indices);
  count_up(backend, count, &(CountUp){indices});
  void *sorted = *keys;
  backend_sort(backend, &sorted, &indices, count, bits);
  *keys = sorted;
  return indices;
}

uint32_t *group_starts(Backend *backend, const uint32_t *keys, int64_t count, int shift,
                       int64_t groups) {
  uint32_t *starts = backend_allocate(backend, groups + 1, sizeof *starts);
  mark_starts(backend, count + 1, &(MarkStarts){keys, count, groups, shift, starts});
  return starts;
}
