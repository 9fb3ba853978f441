/* The loop of an iterative solver, whose stopping test runs on the back end. */
#pragma once

#include "linear/system.h"

/* On the back end. */
typedef struct Progress {
  int stopped;
  int32_t iterations;
  double decrease;
  double alpha, beta, rz, pq; /* CG's */
} Progress;

/* What the kernel that ends an iteration needs. */
typedef struct Stopping {
  Progress *progress;
  Report *report;
  double eta;
  int32_t most_iterations;
} Stopping;

/* Ceres's test: iteration i is the last if it lowers the model by less than eta / i of its value.
 */
PORTABLE void count_gain(Progress *progress, double gain, double eta, int32_t most_iterations) {
  progress->iterations++;
  progress->decrease += gain;
  progress->stopped = !(progress->iterations * gain > eta * progress->decrease) ||
                      progress->iterations >= most_iterations;
}

/* Finds CG's next direction p = z + beta p and its step length, from r'z, z'A z and z'A p. Taking
 * the product with z in place of p leaves one reduction an iteration. Returns false, with a step
 * of 0, where the system or the preconditioner is not positive definite. */
PORTABLE bool advance_cg(Progress *progress, double rz, double zAz, double zq,
                         const Stopping *stopping) {
  const double beta = progress->iterations ? rz / progress->rz : 0;
  const double pq = zAz + beta * (2 * zq + beta * progress->pq);
  const bool is_definite = rz > 0 && pq > 0 && pq < HUGE_VAL;
  progress->beta = beta;
  progress->alpha = is_definite ? rz / pq : 0;
  progress->rz = rz;
  progress->pq = pq;
  count_gain(progress, is_definite ? 0.5 * progress->alpha * rz : 0, stopping->eta,
             stopping->most_iterations);
  return is_definite || rz == 0;
}

PORTABLE void report_progress(const Stopping *stopping, const Progress *progress) {
  if (!progress->stopped) return;
  stopping->report->decrease = progress->decrease;
  stopping->report->linear_iterations = progress->iterations;
}

C_LINKAGE Stopping stopping_create(const System *system);

/* Queues `iteration`, counted from 1, until one has stopped. A GPU is kept one iteration ahead of
 * the host's knowledge, and skips the kernels of the one too many. */
C_LINKAGE void iterate(System *system, const Stopping *stopping,
                       void (*iteration)(void *self, System *system, int32_t number), void *self);
