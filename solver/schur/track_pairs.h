/* All pairs of observations of one point: the cells of a trapezoid for each track. */
#pragma once

#include "layout/layout.h"
#include "schur/trapezoids.h"

/* A track's members are sorted by view, as the layout's entries are. */
typedef struct TrackPairs {
  Trapezoids cells; /* a segment is a point */
  int32_t *views;   /* by member */
  uint32_t *slots;  /* by member */
  int32_t lot;      /* the cells that one thread takes */
} TrackPairs;

C_LINKAGE TrackPairs track_pairs_create(Backend *backend, const Layout *layout, int64_t height_cap);
C_LINKAGE void track_pairs_release(Backend *backend, TrackPairs pairs);

/* The cell's two members; the upper one has the higher view. */
PORTABLE int64_t lower_member(const TrackPairs *pairs, const Cell *cell) {
  return pairs->cells.starts[cell->segment] + cell->column;
}
PORTABLE int64_t upper_member(const TrackPairs *pairs, const Cell *cell) {
  return lower_member(pairs, cell) + cell->row;
}

typedef struct ListMembers {
  Layout layout;
  TrackPairs pairs; /* whose slots hold entries at first */
} ListMembers;
DECLARE_KERNEL(list_members, ListMembers); /* by member */
