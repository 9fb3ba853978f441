/* What the order of a layout's points means for the caches. */
#pragma once

#include "layout/layout.h"

/* How many views see a stretch of 2^STRETCH_BITS points, on average: about as many points as a
 * multiprocessor works on before its cache has turned over. */
enum { STRETCH_BITS = 14 };
C_LINKAGE int64_t nearby_views(Backend *backend, const Layout *layout);

/* Cuts the runs whose entries lie thinly over more than `span` points. A view that sees many of a
 * window's points can afford short runs, where the window's size had to suit the average view. */
enum { LEAST_SPLIT_ROWS = 2 };
C_LINKAGE void split_runs(Backend *backend, Layout *layout, int32_t span);

/* On a GPU, splits the runs and puts those side by side whose points lie alike, whatever their
 * views' numbers. Thousands are under way at once, and find each other's points in the cache. */
C_LINKAGE void arrange_runs(Backend *backend, Layout *layout);

typedef struct CountVisits {
  Layout layout;
  double *visits; /* of one view to one stretch */
} CountVisits;
DECLARE_KERNEL(count_visits, CountVisits); /* by run and lane */

typedef struct SplitRuns {
  Layout layout;
  int32_t span;
  uint32_t *first_partials; /* by a run's present partial: the first of its pieces' */
  Run *pieces;
} SplitRuns;
DECLARE_KERNEL(count_pieces, SplitRuns);
DECLARE_KERNEL(cut_pieces, SplitRuns);
DECLARE_KERNEL(renumber_partials, SplitRuns); /* by view, and one more */

typedef struct SortRuns {
  Layout layout;
  uint32_t *keys, *order;
  Run *sorted;
} SortRuns;
enum { RUN_KEY_PARTS = 3, RUN_KEY_BITS = 10 };
DECLARE_KERNEL(key_runs, SortRuns);
DECLARE_KERNEL(move_runs, SortRuns);
