/* Preloaded, it fails the process's allocation number $FAILING_ALLOCATION, in whichever library.
 * With 0 it fails none, and prints how many there were. */
#include <errno.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

void *real_malloc(size_t size) __asm__("__libc_malloc");
void *real_calloc(size_t count, size_t size) __asm__("__libc_calloc");
void *real_realloc(void *memory, size_t size) __asm__("__libc_realloc");

static atomic_long made;
static long failing;

__attribute__((constructor)) static void start(void) {
  const char *number = getenv("FAILING_ALLOCATION");
  failing = number ? strtol(number, NULL, 10) : 0;
}

__attribute__((destructor)) static void finish(void) {
  if (!failing) fprintf(stderr, "%ld\n", atomic_load(&made));
}

static bool fails(void) {
  if (++made != failing) return false;
  errno = ENOMEM;
  return true;
}

#pragma GCC visibility push(default)
void *malloc(size_t size) { return fails() ? NULL : real_malloc(size); }
void *calloc(size_t nmemb, size_t size) { return fails() ? NULL : real_calloc(nmemb, size); }
void *realloc(void *ptr, size_t size) { return fails() ? NULL : real_realloc(ptr, size); }
#pragma GCC visibility pop
