#include "backend/kernel.h"
#include "preconditioners/coarse/sightings.h"

DEVICE void set_sorted_key(const SortedKeys *sorted, int64_t at, int32_t high, int32_t low,
                           uint32_t value) {
  const uint64_t key = (uint64_t)high << sorted->low_bits | (uint64_t)low;
  if (sorted->is_wide)
    ((uint64_t *)sorted->keys)[at] = key;
  else
    ((uint32_t *)sorted->keys)[at] = (uint32_t)key;
  sorted->values[at] = value;
}

DEVICE uint64_t sorted_key(const SortedKeys *sorted, int64_t at) {
  return sorted->is_wide ? ((const uint64_t *)sorted->keys)[at]
                         : ((const uint32_t *)sorted->keys)[at];
}

KERNEL(flag_new_keys, ITEMS) {
  args->numbers[index] = index == 0 || sorted_key(args, index) != sorted_key(args, index - 1);
}

KERNEL(list_key_groups, ITEMS) {
  const uint32_t group = args->numbers[index];
  if (index < args->count && args->numbers[index + 1] == group) return;
  args->starts[group] = (uint32_t)index;
  if (index == args->count) return;
  const uint64_t key = sorted_key(args, index);
  args->highs[group] = (int32_t)(key >> args->low_bits);
  args->lows[group] = (int32_t)(key & ((1ULL << args->low_bits) - 1));
}

KERNEL(key_sightings, ITEMS) {
  const Layout *layout = &args->layout;
  const uint32_t slot = layout->entry_slots[index];
  set_sorted_key(&args->sorted, index, layout->entry_points[index],
                 args->seers[layout->slot_views[slot]], slot);
}

DEVICE SightingPair sighting_pair(const Sightings *sightings, int64_t number) {
  const Cell cell = cell_at(&sightings->pairs, number);
  const uint32_t column = sightings->point_starts[cell.segment] + (uint32_t)cell.column;
  const SightingPair pair = {column + (uint32_t)cell.row, column};
  return pair;
}

KERNEL(key_links, ITEMS) {
  const Sightings *sightings = &args->sightings;
  const SightingPair pair = sighting_pair(sightings, index);
  const int32_t row = sightings->seers[pair.row];
  set_sorted_key(&args->sorted, index, row,
                 row == sightings->aggregates ? 0 : sightings->seers[pair.column], (uint32_t)index);
}

KERNEL(list_link_pairs, ITEMS) {
  args->links.pairs[index] = sighting_pair(&args->sightings, args->sorted.values[index]);
}

KERNEL(count_link_batches, ITEMS) {
  const Links *links = &args->links;
  links->first_batches[index] =
      (links->starts[index + 1] - links->starts[index] - 1) / links->batch_length + 1;
}
