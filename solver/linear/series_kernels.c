#include "backend/kernel.h"
#include "linear/series.h"

KERNEL(start_series, ITEMS) {
  args->sum[index] = 0;
  args->residual[index] = args->b[index];
}

/* Returns this entry's share of the model's decrease. */
DEVICE double take_term(const Series *series, int64_t entry) {
  const double term = series->term[entry];
  const double before = series->residual[entry];
  series->sum[entry] += term;
  series->residual[entry] -= series->product[entry] + series->damping[entry] * term;
  return 0.5 * term * (before + series->residual[entry]);
}

KERNEL(add_term, ITEMS) { take_term(args, index); }

KERNEL(add_last_term, ITEMS) { args->sum[index] += args->term[index]; }

SUMMING_KERNEL(add_and_judge_term, ITEMS) { totals->sum[0] += take_term(args, index); }

FINISH(add_and_judge_term) {
  const Stopping *stopping = &args->stopping;
  count_gain(stopping->progress, totals->sum[0], stopping->eta, stopping->most_iterations);
  report_progress(stopping, stopping->progress);
}
