#include "backend/kernel.h"
#include "schur/track_pairs.h"

KERNEL(list_members, ITEMS) {
  const uint32_t slot = args->layout.entry_slots[args->pairs.slots[index]];
  args->pairs.slots[index] = slot;
  args->pairs.views[index] = args->layout.slot_views[slot];
}
