/* The visibility graph: how many points each pair of views shares. */
#pragma once

#include "layout/layout.h"

/* One edge for each pair of views that shares a point, sorted by row, then by column, with
 * column <= row. The edge from a view to itself counts its points. On the back end. */
typedef struct Visibility {
  int64_t edges;
  int32_t *rows, *columns;
  uint32_t *shared_points;
} Visibility;

/* Within a track, sorted by view, it counts only views less than `height_cap` places apart: all
 * with NO_HEIGHT_CAP of schur/trapezoids.h. Beside the graph it needs a bounded scratch space. */
C_LINKAGE Visibility visibility_create(Backend *backend, const Layout *layout, int64_t height_cap);
C_LINKAGE void visibility_release(Backend *backend, Visibility graph);
