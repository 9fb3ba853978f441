/* How far apart the views are, in hops from one view to another that shares a point with it. */
#pragma once

#include "layout/layout.h"

/* The hops from one view to the farthest that it is connected with, or `most` if that is less. If
 * that view lies apart from most others, a few more are tried. */
C_LINKAGE int32_t chain_length(Backend *backend, const Layout *layout, int32_t most);

/* A breadth-first search. Threads that write one word write the same value. */
typedef struct ChainSearch {
  Layout layout;
  int32_t round;        /* from 1 */
  int32_t *view_rounds; /* in which each view is searched from; 0 until it is reached */
  bool *reached_points;
  int32_t *length;
  int32_t ways; /* indices for each run */
} ChainSearch;
DECLARE_KERNEL(reach_points, ChainSearch);
DECLARE_KERNEL(reach_views, ChainSearch);
