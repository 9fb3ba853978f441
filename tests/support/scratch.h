/* A folder for a test program's files, which is removed when the program ends. */
#pragma once

#include <stddef.h>

/* A path in that folder. Like everything returned here, it lasts until the program ends. */
__attribute__((format(printf, 1, 2))) const char *scratch_path(const char *format, ...);

/* Writes a file there, with the folders above it, and returns its path. */
const char *scratch_write(const char *name, const char *text);
const char *scratch_write_bytes(const char *name, const void *bytes, size_t size);

/* The bytes of the file at any path, with a NUL after them. `size` may be NULL. */
const char *scratch_read(const char *path, size_t *size);
