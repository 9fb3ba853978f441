#pragma once

#include "linear/system.h"

#include <math.h>

typedef struct Diagonal {
  BlockSums sums;
  double *scale, *damping;
  double lambda;
  bool clamps_damping;
  Report *report;
} Diagonal;
C_LINKAGE Diagonal system_diagonal(const System *system);

/* Sets and returns one entry's damping, from its sums. The totals are for report_gradient. */
PORTABLE double damp_entry(const Diagonal *self, int64_t at, double diagonal, double rhs,
                           double gradient, Totals *totals) {
  const double clamped = self->clamps_damping ? fmin(fmax(diagonal, 1e-6), 1e32) : diagonal;
  const double scale = self->scale[at];
  totals->peak[0] = fmax(totals->peak[0], scale > 0 ? fabs(gradient) / scale : 0);
  totals->sum[0] += 0 * (diagonal + rhs); /* not a number after an overflow */
  return self->damping[at] = diagonal > 0 ? self->lambda * clamped : 1;
}

PORTABLE void report_gradient(const Diagonal *self, const Totals *totals) {
  self->report->views.gradient = totals->peak[0] + totals->sum[0];
}

DECLARE_KERNEL(scale_blocks, Diagonal); /* by entry */
DECLARE_KERNEL(damp_blocks, Diagonal);  /* by entry */
