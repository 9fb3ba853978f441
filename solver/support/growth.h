/* Arrays that grow at their end. */
#pragma once

#include <stdlib.h>

/* The array with room for one item after `count`; NULL, with the array intact, without memory. */
static inline void *with_room(void *items, size_t *room, size_t count, size_t size) {
  if (count < *room) return items;
  void *larger = realloc(items, (2 * count + 64) * size);
  if (larger) *room = 2 * count + 64;
  return larger;
}
