#include "backend/kernel.h"
#include "linear/cg.h"

SUMMING_KERNEL(cg_measure, ITEMS) {
  const double z = args->z[index];
  totals->sum[0] += z * args->r[index];
  totals->sum[1] += z * (args->w[index] + args->damping[index] * z);
  if (args->iteration > 1) totals->sum[2] += z * args->q[index];
}

FINISH(cg_measure) {
  const Stopping *stopping = &args->stopping;
  if (!advance_cg(stopping->progress, totals->sum[0], totals->sum[1], totals->sum[2], stopping))
    stopping->report->breakdowns[BREAKDOWN_INDEFINITE] = 1;
  report_progress(stopping, stopping->progress);
}

KERNEL(cg_update, ITEMS) {
  const Progress *progress = args->stopping.progress;
  if (progress->iterations != args->iteration || progress->alpha == 0) return;
  double p = args->z[index];
  double q = args->w[index] + args->damping[index] * p;
  if (args->iteration > 1) {
    p += progress->beta * args->p[index];
    q += progress->beta * args->q[index];
  }
  args->p[index] = p;
  args->q[index] = q;
  args->x[index] += progress->alpha * p;
  args->r[index] -= progress->alpha * q;
}

KERNEL(cg_guess, ITEMS) {
  args->x[index] += guessed_move(args->stopping.progress, args->z[index], args->p[index]);
}
