#include "report/pool.h"

#include "common/memory.h"

#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Arrays double, so their capacity follows from their count. */
static bool is_full(size_t count) { return (count & (count - 1)) == 0; }
static size_t doubled(size_t count) { return count ? 2 * count : 1; }

void *pool_keep(Pool *pool, void *block) {
  if (is_full(pool->count))
    pool->blocks = must_reallocate(pool->blocks, doubled(pool->count), sizeof(void *));
  return pool->blocks[pool->count++] = block;
}

void *pool_allocate(Pool *pool, size_t count, size_t size) {
  return pool_keep(pool, must_allocate(count, size));
}

char *pool_text(Pool *pool, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  char *text = NULL;
  const int length = vasprintf(&text, format, arguments);
  va_end(arguments);
  return pool_keep(pool, must_have(length < 0 ? NULL : text));
}

void *pool_make_room(Pool *pool, void *items, size_t count, size_t size) {
  if (!is_full(count)) return items;
  void *larger = pool_allocate(pool, doubled(count), size);
  if (count) memcpy(larger, items, count * size);
  return larger;
}

void pool_adopt(Pool *pool, Pool *other) {
  for (size_t i = 0; i < other->count; i++) pool_keep(pool, other->blocks[i]);
  other->count = 0;
  pool_free(other);
}

void pool_free(Pool *pool) {
  for (size_t i = 0; i < pool->count; i++) free(pool->blocks[i]);
  free(pool->blocks);
  *pool = (Pool){0};
}
