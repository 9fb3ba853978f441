#include "common/memory.h"

#include "cli/commands.h"
#include "common/message.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

/* Other threads may be at work, so the libraries' exit handlers must not run. */
static _Noreturn void give_up(void) {
  fflush(stdout);
  _Exit(EXIT_FAILED);
}

static _Noreturn void run_out_of_memory(size_t count, size_t size) {
  complain("out of memory: %.0f more bytes were needed", (double)count * (double)size);
  give_up();
}

void *must_have(void *memory) {
  if (memory) return memory;
  complain("out of memory, even for a few kilobytes");
  give_up();
}

/* Filling a large array is bound by page faults, which threads hardly share out. */
static void ask_for_huge_pages(char *memory, size_t bytes) {
  const size_t huge_page = 2 << 20, skipped = -(uintptr_t)memory % huge_page;
  if (bytes >= 4 * huge_page) (void)madvise(memory + skipped, bytes - skipped, MADV_HUGEPAGE);
}

void *try_allocate(size_t count, size_t size) {
  void *memory = calloc(count ? count : 1, size);
  if (memory) ask_for_huge_pages(memory, count * size);
  return memory;
}

void *must_allocate(size_t count, size_t size) {
  void *memory = try_allocate(count, size);
  if (!memory) run_out_of_memory(count, size);
  return memory;
}

void *must_reallocate(void *memory, size_t count, size_t size) {
  void *moved = reallocarray(memory, count ? count : 1, size);
  if (!moved) run_out_of_memory(count, size);
  return moved;
}

void *must_copy(const void *source, size_t count, size_t size) {
  void *copy = must_reallocate(NULL, count, size);
  if (count) memcpy(copy, source, count * size);
  return copy;
}
