/* Writing a file so that a failure or a kill leaves the old one whole. */
#pragma once

#include "formats/records.h"

/* Writes beside the file and renames. A link is followed, permissions are kept, and a pipe or a
 * device is written in place. */
sheaf_status file_replace(const char *path, const Records *records, sheaf_error *error);

/* Finds what would stop file_replace, short of a full disk, and changes nothing. */
sheaf_status file_check(const char *path, sheaf_error *error);

/* Makes the new file `path` and flushes it to the disk. It stands in for `final_path`, whose
 * permissions it takes and which messages name. */
sheaf_status file_create(const char *path, const char *final_path, const Records *records,
                         sheaf_error *error);
