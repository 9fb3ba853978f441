/* The loop of an iterative solver, whose stopping test runs on the back end. */
#pragma once

#include "linear/system.h"

/* On the back end. */
typedef struct Progress {
  int stopped;
  int32_t iterations;
  double decrease;
  double alpha, beta, rz, pq;     /* CG's */
  double guess_alpha, guess_beta; /* see guess_iteration; 0 until then */
} Progress;

/* What the kernel that ends an iteration needs. */
typedef struct Stopping {
  Progress *progress;
  Report *report;
  double eta;
  int32_t most_iterations;
  bool guesses; /* CG ends with guess_iteration */
} Stopping;

/* Ceres's test: iteration i is the last if it lowers the model by less than eta / i of its value.
 */
PORTABLE void count_gain(Progress *progress, double gain, double eta, int32_t most_iterations) {
  progress->iterations++;
  progress->decrease += gain;
  progress->stopped = !(progress->iterations * gain > eta * progress->decrease) ||
                      progress->iterations >= most_iterations;
}

/* CG's coefficients change slowly, so one more iteration can do without its product: it takes
 * those of the last, within limits. Its gain is an estimate, which supposes that they are right.
 * A wrong guess can lose several times the last gain, so that must be a small share. */
PORTABLE void guess_iteration(Progress *progress, double last_gain) {
  if (last_gain > 0.2 * progress->decrease) return;
  progress->guess_alpha = fmin(1.2 * progress->alpha, 2.0);
  progress->guess_beta = fmin(progress->beta, 0.7);
  progress->decrease += 0.5 * progress->guess_alpha * progress->guess_beta * progress->rz;
}

/* What that iteration adds to x, from the last residual's z and the last direction. */
PORTABLE double guessed_move(const Progress *progress, double z, double p) {
  return progress->guess_alpha != 0 ? progress->guess_alpha * (z + progress->guess_beta * p) : 0;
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
  const double gain = is_definite ? 0.5 * progress->alpha * rz : 0;
  count_gain(progress, gain, stopping->eta, stopping->most_iterations);
  if (progress->stopped && is_definite && stopping->guesses) guess_iteration(progress, gain);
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
