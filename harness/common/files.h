/* Files and folders. A failure to read is SHEAF_BAD_INPUT, a failure to write SHEAF_WRITE_FAILED.
 */
#pragma once

#include <sheaf/sheaf.h>
#include <stdio.h>

bool path_exists(const char *path);
bool is_folder(const char *path);
int64_t file_size(const char *path);    /* 0 if there is none */
bool is_regular_file(const char *path); /* a regular one */
/* The folder that holds `path`, which the caller frees. */
char *parent_folder(const char *path);

/* Like mkdir -p. */
bool make_folders(const char *path, sheaf_error *error);
/* A new private folder in $TMPDIR, or NULL. */
char *make_temporary_folder(sheaf_error *error);
/* Like rm -rf. */
void remove_tree(const char *path);

/* The file's bytes with a NUL after them, or NULL. `size` may be NULL. */
char *load_file(const char *path, size_t *size, sheaf_error *error);

/* A file that takes the place of `path` as a whole or not at all. Until then it is a hidden file
 * beside it whose name ends in ".tmp". A device or a pipe is written directly. */
typedef struct AtomicFile {
  FILE *stream;
  char *path, *temporary;
  bool skip_sync; /* may be set for a file that carries its own checksum */
} AtomicFile;

bool atomic_file_open(AtomicFile *file, const char *path, sheaf_error *error);
/* Reports any earlier error on the stream, syncs and renames. Both of these release the file. */
bool atomic_file_commit(AtomicFile *file, sheaf_error *error);
void atomic_file_abandon(AtomicFile *file);

/* Fails as saving would, short of a full disk, and changes nothing. */
bool can_save_file(const char *path, sheaf_error *error);
/* Whether writing one would replace the other. */
bool same_file(const char *a, const char *b);

/* Opens, writes and commits. */
bool save_file(const char *path, const void *bytes, size_t size, sheaf_error *error);
