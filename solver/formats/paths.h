/* File names, and where a write to one will land. */
#pragma once

#include <limits.h>
#include <sheaf/sheaf.h>

/* Letter case does not matter. */
bool pathname_ends_with(const char *path, const char *ending);
bool pathname_is_folder(const char *path);

/* False, with errno set, if the result is too long. */
bool pathname_join(char joined[PATH_MAX], const char *folder, const char *name);
void pathname_parent(char parent[PATH_MAX], const char *path);

/* Follows links until `target` is none; it need not exist. If the links lead to one of this
 * process's open files, as /dev/stdout does, `descriptor` is that file's, else -1. */
bool pathname_follow(const char *path, char target[PATH_MAX], int *descriptor);

/* A hidden name beside `target` that no other writer is using. */
bool pathname_temporary(char temporary[PATH_MAX], const char *target);

/* Makes a rename in the folder of `path` outlast a power cut, where the file system can. */
void sync_parent(const char *path);

/* "PATH: cannot write: " and the cause that errno names. */
sheaf_status fail_write(sheaf_error *error, const char *path);

/* Whether the folder of `target` exists and takes new entries. Messages name `path`. */
sheaf_status check_parent(const char *target, const char *path, sheaf_error *error);
