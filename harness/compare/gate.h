/* The regression gate: a verdict on each cell, and the sampling that goes on while it is unsure. */
#pragma once

#include "report/measures.h"

/* From best to worst. A cell that neither build supports is skipped. */
typedef enum Verdict {
  VERDICT_SKIPPED,
  VERDICT_PASS,
  VERDICT_INCONCLUSIVE,
  VERDICT_REGRESSION
} Verdict;

/* Thresholds and tolerances are fractions. */
typedef struct Gate {
  double thresholds[CLOCK_COUNT]; /* the slowdown that must not pass */
  double cost_tolerance, count_tolerance;
  size_t first_samples, most_samples; /* a side, in the first look and the last; 0: stored sweeps */
  size_t cell_count;
} Gate;

enum { BASE, NEW, SIDE_COUNT };

typedef struct Side {
  const Run **runs;
  size_t count, planned_count;
} Side;

typedef struct Timing {
  Verdict verdict;
  double medians[SIDE_COUNT]; /* seconds; NaN where times were not compared */
  double ratio;               /* new over base, by Hodges and Lehmann */
  double p_slower;
} Timing;

/* One cell under both builds. */
typedef struct Pair {
  const char *problem, *label;
  Side sides[SIDE_COUNT];
  Verdict verdict;
  bool settled; /* more samples would not change the verdict */
  const char *finding;
  Timing timings[CLOCK_COUNT];
} Pair;

/* Sorts both samples, which are logarithms of times. */
Timing judge_times(const Gate *gate, Clock clock, double *const logs[SIDE_COUNT],
                   const size_t counts[SIDE_COUNT]);
void judge_pair(Pool *pool, const Gate *gate, Pair *pair);

/* Brings both sides of every pair that is not settled up to `samples`. */
typedef bool (*Sampler)(void *context, Pair *pairs, size_t samples);

/* Samples and judges gate->cell_count pairs, doubling the samples of those still unsure. False if
 * the sampler fails. */
bool run_gate(Pool *pool, const Gate *gate, Pair *pairs, Sampler sampler, void *context);

/* Whether no cell is at fault only because none has results under both builds. */
bool nothing_compared(const Pair *pairs, size_t count);
/* The worst of the pairs; inconclusive if none was compared. */
Verdict overall_verdict(const Pair *pairs, size_t count);
