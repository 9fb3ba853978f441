#include "support/allocation_faults.h"

#include "support/testing.h"

#include <errno.h>
#include <stdatomic.h>
#include <string.h>

static atomic_long until_failure = -1, live_blocks;
static atomic_size_t largest;

static bool refuses(size_t bytes) {
  for (size_t seen = largest; bytes > seen;) atomic_compare_exchange_weak(&largest, &seen, bytes);
  return until_failure-- == 0;
}

static void *counted(void *block) {
  live_blocks += block != NULL;
  return block;
}

/* NOLINTBEGIN(clang-diagnostic-reserved-identifier): the linker chooses these names */
#define WRAP(Result, name, parameters)                                                             \
  Result __real_##name parameters, __wrap_##name parameters;                                       \
  Result __wrap_##name parameters
typedef void *Block;

WRAP(Block, malloc, (size_t bytes)) {
  return refuses(bytes) ? NULL : counted(__real_malloc(bytes));
}

WRAP(Block, calloc, (size_t count, size_t bytes)) {
  return refuses(count * bytes) ? NULL : counted(__real_calloc(count, bytes));
}

WRAP(Block, realloc, (void *block, size_t bytes)) {
  if (refuses(bytes)) return NULL;
  return block ? __real_realloc(block, bytes) : counted(__real_malloc(bytes));
}

WRAP(Block, aligned_alloc, (size_t alignment, size_t bytes)) {
  return refuses(bytes) ? NULL : counted(__real_aligned_alloc(alignment, bytes));
}

WRAP(int, posix_memalign, (void **block, size_t alignment, size_t bytes)) {
  const int result = refuses(bytes) ? ENOMEM : __real_posix_memalign(block, alignment, bytes);
  live_blocks += result == 0;
  return result;
}

WRAP(Block, strdup, (const char *text)) {
  return refuses(strlen(text) + 1) ? NULL : counted(__real_strdup(text));
}

WRAP(void, free, (void *block)) {
  live_blocks -= block != NULL;
  __real_free(block);
}
/* NOLINTEND(clang-diagnostic-reserved-identifier) */

size_t largest_allocation(void) { return atomic_exchange(&largest, 0); }

long fail_each_allocation(Attempt attempt, void *user) {
  for (long failing = 0;; failing++) {
    sheaf_error error = {0};
    const long before = live_blocks;
    until_failure = failing;
    const sheaf_status status = attempt(user, &error);
    const bool injected = atomic_exchange(&until_failure, -1) < 0;
    if (live_blocks != before)
      fail_msg("failing allocation %ld leaked %ld blocks", failing, live_blocks - before);
    if (status != (injected ? SHEAF_OUT_OF_MEMORY : SHEAF_OK) ||
        (injected && error.status != status))
      fail_msg("failing allocation %ld gave status %d: %s", failing, status, error.message);
    if (!injected) return failing;
  }
}
