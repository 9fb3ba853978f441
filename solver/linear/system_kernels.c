#include "linear/system_kernels.h"
#include "backend/kernel.h"

KERNEL(scale_blocks, ITEMS) { args->scale[index] /= 1 + sqrt(args->sums.diagonal[index]); }

SUMMING_KERNEL(damp_blocks, ITEMS) {
  const double diagonal = args->sums.diagonal[index];
  const double clamped = args->is_scaled ? fmin(fmax(diagonal, 1e-6), 1e32) : diagonal;
  args->damping[index] = diagonal > 0 ? args->lambda * clamped : 1;
  const double scale = args->scale[index];
  const double gradient = scale > 0 ? fabs(args->sums.gradient[index]) / scale : 0;
  totals->peak[0] = fmax(totals->peak[0], gradient);
  totals->sum[0] += 0 * (diagonal + args->sums.rhs[index]); /* not a number after an overflow */
}

FINISH(damp_blocks) { args->report->views.gradient = totals->peak[0] + totals->sum[0]; }
