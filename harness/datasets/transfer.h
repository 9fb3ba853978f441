/* One attempt at one download, through libcurl. */
#pragma once

#include <sheaf/sheaf.h>

typedef enum TransferOutcome {
  TRANSFER_COMPLETE,
  TRANSFER_BROKE_OFF, /* another attempt may succeed */
  TRANSFER_REFUSED,
} TransferOutcome;

/* Adds to the file at `path` what it lacks, or starts it again if the server cannot resume. Shows
 * progress under `label` on a terminal. */
TransferOutcome transfer_file(const char *url, const char *path, const char *label,
                              sheaf_error *error);
