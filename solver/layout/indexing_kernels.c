#include "backend/kernel.h"
#include "layout/indexing.h"

KERNEL(count_up, ITEMS) { args->values[index] = (uint32_t)index; }

KERNEL(mark_starts, ITEMS) {
  const int64_t first = index ? (int64_t)(args->keys[index - 1] >> args->shift) + 1 : 0;
  const int64_t last = index < args->count ? args->keys[index] >> args->shift : args->groups;
  for (int64_t group = first; group <= last; group++) args->starts[group] = (uint32_t)index;
}
