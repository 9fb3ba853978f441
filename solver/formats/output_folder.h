/* Writing several files into a folder so that a reader, a failure or a kill finds all the old ones
 * or all the new ones. Everything else in the folder stays. */
#pragma once

#include "formats/records.h"

typedef struct FolderFile {
  const char *name;
  const Records *records; /* NULL: an old file of this name goes */
} FolderFile;

sheaf_status folder_replace(const char *path, const FolderFile *files, int count,
                            sheaf_error *error);

/* Finds what would stop folder_replace, short of a full disk, and changes nothing. */
sheaf_status folder_check(const char *path, sheaf_error *error);
