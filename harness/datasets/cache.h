/* Binary copies of parsed BAL files. A copy is only ever a shortcut: whatever goes wrong with one,
 * the file itself is read instead. */
#pragma once

#include "datasets/input.h"

/* A path in $SHEAF_CACHE or the XDG cache folder. The caller frees it. */
char *cache_path(const char *relative);

/* What changes whenever a file does. */
typedef struct FileStamp {
  int64_t inode, size, modified[2], changed[2];
} FileStamp;

/* Take this before reading the file. False if a later change might go unnoticed. */
bool stamp_file(const char *path, FileStamp *stamp);

/* Fills in the input's problem and content hash, and its file hash if the copy knows that. */
bool cache_load(const char *path, const FileStamp *stamp, Input *input);
/* Keeps the input's problem and hashes, unless the file has changed since its stamp. */
void cache_store(const char *path, const FileStamp *stamp, const Input *input);
/* Adds the input's file hash to a copy that was stored without it. */
void cache_store_hash(const char *path, const FileStamp *stamp, const Input *input);
