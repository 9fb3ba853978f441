/* Allocation for the program, which ends with a message and status 1 when memory runs out. */
#pragma once

#include <stddef.h>

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))

/* Returns `memory`, unless it is NULL. For what other libraries allocate. */
__attribute__((returns_nonnull)) void *must_have(void *memory);

/* Zeroed. Only the first may give NULL, and never for a count of 0. */
__attribute__((malloc)) void *try_allocate(size_t count, size_t size);
__attribute__((returns_nonnull, malloc)) void *must_allocate(size_t count, size_t size);
__attribute__((returns_nonnull)) void *must_reallocate(void *memory, size_t count, size_t size);
__attribute__((returns_nonnull)) void *must_copy(const void *source, size_t count, size_t size);
