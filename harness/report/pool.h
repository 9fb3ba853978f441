/* Memory that is freed all at once. */
#pragma once

#include <stddef.h>

/* Start from {0}. */
typedef struct Pool {
  void **blocks;
  size_t count;
} Pool;

/* Takes over a block from malloc, and returns it. */
void *pool_keep(Pool *pool, void *block);
__attribute__((returns_nonnull)) void *pool_allocate(Pool *pool, size_t count, size_t size);
__attribute__((format(printf, 2, 3), returns_nonnull)) char *pool_text(Pool *pool,
                                                                       const char *format, ...);
/* Takes over all of another pool, which is then empty. */
void pool_adopt(Pool *pool, Pool *other);
void pool_free(Pool *pool);

/* Adds a zeroed item to an array that starts as NULL, and gives its address. The array may move. */
#define POOL_APPEND(pool, items, count)                                                            \
  ((items) = pool_make_room(pool, (void *)(items), count, sizeof(__typeof__(*(items)))),           \
   &(items)[(count)++])
__attribute__((returns_nonnull)) void *pool_make_room(Pool *pool, void *items, size_t count,
                                                      size_t size);
