/* One file of a model as Records. */
#pragma once

#include "formats/colmap/colmap.h"
#include "formats/grouping.h"
#include "formats/records.h"

typedef struct Writing {
  const sheaf_problem *problem;
  Grouping tracks;
  const double *residuals;
  ColmapFile file;
  bool text;
} Writing;

/* The records point to `writing`. */
Records colmap_records(const Writing *writing);
