/* What the order of a layout's points means for the caches. */
#pragma once

#include "layout/layout.h"

/* How many views see a stretch of 2^STRETCH_BITS points, on average: about as many points as a
 * multiprocessor works on before its cache has turned over. */
enum { STRETCH_BITS = 14 };
C_LINKAGE int64_t nearby_views(Backend *backend, const Layout *layout);

/* Puts runs side by side whose points lie alike, whatever their views' numbers. A GPU has thousands
 * under way at once, which then find each other's points in its cache. */
C_LINKAGE void sort_runs(Backend *backend, Layout *layout);

typedef struct CountVisits {
  Layout layout;
  double *visits; /* of one view to one stretch */
} CountVisits;
DECLARE_KERNEL(count_visits, CountVisits); /* by run and lane */

typedef struct SortRuns {
  Layout layout;
  uint32_t *keys, *order;
  Run *sorted;
} SortRuns;
enum { RUN_KEY_PARTS = 3, RUN_KEY_BITS = 10 };
DECLARE_KERNEL(key_runs, SortRuns);
DECLARE_KERNEL(move_runs, SortRuns);
