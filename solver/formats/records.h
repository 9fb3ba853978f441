/* A file's content as numbered records, which all cores format and compress at once. */
#pragma once

#include "formats/buffer.h"

enum { SHORT_RECORDS_PER_BATCH = 1 << 14 };

typedef struct Records {
  int64_t count;
  int64_t per_batch; /* as many as make about a megabyte */
  void (*put)(Buffer *buffer, const void *content, int64_t index);
  const void *content;
} Records;

/* Compresses if `path`, which also names the file in messages, ends in .gz or .bz2. The bytes do
 * not depend on the number of threads. */
sheaf_status records_write(const Records *records, int descriptor, const char *path,
                           sheaf_error *error);
