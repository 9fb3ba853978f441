#include "schur/trapezoids.h"

Trapezoids trapezoids_create(Backend *backend, const uint32_t *starts, int64_t segments,
                             int64_t height_cap) {
  Trapezoids self = {.segments = segments,
                     .height_cap = height_cap,
                     .starts = starts,
                     .first_cells = backend_allocate(backend, segments + 1, sizeof(int64_t))};
  count_cells(backend, segments, &self);
  self.cells = backend_scan(backend, self.first_cells, segments, sizeof(int64_t));
  return self;
}
