/* How far apart the views are, in hops from one view to another that shares a point with it. */
#pragma once

#include "layout/layout.h"

/* Whether two connected views are found that lie at least `hops` apart. The search starts from the
 * first view, and from a few more if that lies apart from most others. */
C_LINKAGE bool has_chain(Backend *backend, const Layout *layout, int32_t hops);

/* A breadth-first search. Threads that write one word write the same value. */
typedef struct ChainSearch {
  Layout layout;
  int32_t round;        /* from 1 */
  int32_t *view_rounds; /* in which each view is searched from; 0 until it is reached */
  bool *reached_points;
  int32_t *last_round; /* that reached a view */
  int32_t ways;        /* indices for each run */
} ChainSearch;
DECLARE_KERNEL(reach_points, ChainSearch);
DECLARE_KERNEL(reach_views, ChainSearch);
