#include "linear/direct_schur_kernels.h"
#include "backend/kernel.h"

SUMMING_KERNEL(report_exact_step, ITEMS) { totals->sum[0] += args->b[index] * args->x[index]; }

FINISH(report_exact_step) {
  const bool is_finite = fabs(totals->sum[0]) < HUGE_VAL;
  args->report->decrease = is_finite ? 0.5 * totals->sum[0] : 0;
  args->report->linear_iterations = 1;
  if (!is_finite) args->report->breakdowns[BREAKDOWN_FACTORIZATION] = 1;
}
