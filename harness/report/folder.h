/* A sweep's folder: its run logs, and what its plan called for. */
#pragma once

#include "report/run.h"

/* What a plan's `published` may name. */
#define PUBLISHED_CERES_CGNR "ceres-cgnr"

typedef struct Folder {
  Pool pool;
  const char *name;                                /* the path's last part */
  const char *plan, *title, *baseline, *published; /* "" without one */
  const char *build;
  size_t repeats; /* 0 without a plan */
  Run *runs; /* in the plan's order, with a missing run for each planned cell that has no log */
  size_t run_count, log_count;
} Folder;

/* Free the folder afterwards, whatever the outcome. */
bool folder_load(const char *path, Folder *folder, sheaf_error *error);
void folder_free(Folder *folder);
