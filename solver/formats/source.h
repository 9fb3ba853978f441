/* The bytes of a file or a pipe, decompressed if they begin as bzip2 or gzip does. */
#pragma once

#include <sheaf/sheaf.h>

typedef struct Source Source;

/* `path` must outlive the source. Close it after a failure too. */
sheaf_status source_open(const char *path, bool decompress, Source **source, sheaf_error *error);
void source_close(Source *source);

/* The length of a plain file; -1 for a pipe or compressed data. */
int64_t source_size(const Source *source);

/* Gives fewer than `wanted` bytes only at the end. */
sheaf_status source_read(Source *source, char *bytes, size_t wanted, size_t *got,
                         sheaf_error *error);
