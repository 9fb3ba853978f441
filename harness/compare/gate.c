#include "compare/gate.h"

#include "stats/two_samples.h"

#include <math.h>

/* The chance of a false alarm is shared out over all cells, clocks and looks (Bonferroni). A slow
 * build passes only if its slow cell does, so that chance is shared over the looks alone. */
static const double FALSE_ALARM = 0.005, FALSE_PASS = 0.025;

static size_t next_samples(const Gate *gate, size_t samples) {
  return 2 * samples < gate->most_samples ? 2 * samples : gate->most_samples;
}

static double look_count(const Gate *gate) {
  double looks = 1;
  for (size_t n = gate->first_samples; n < gate->most_samples; n = next_samples(gate, n)) looks++;
  return looks;
}

/* Once two samples do not overlap, ranks cannot tell how far apart they are: five against five
 * never get below p = 1/252. Only then does the t test have a say. */
static double p_exceeds(SortedSample a, SortedSample b, double shift) {
  const double p = rank_test(a, b, shift);
  return b.values[0] - shift > a.values[a.count - 1] ? fmin(p, welch_test(a, b, shift)) : p;
}

Timing judge_times(const Gate *gate, Clock clock, double *const logs[SIDE_COUNT],
                   const size_t counts[SIDE_COUNT]) {
  Timing timing = {.verdict = VERDICT_INCONCLUSIVE};
  for (int side = 0; side < SIDE_COUNT; side++)
    timing.medians[side] = exp(estimate_median(logs[side], counts[side]).median);
  const SortedSample base = {logs[BASE], counts[BASE]}, new = {logs[NEW], counts[NEW]};
  const double margin = log1p(gate->thresholds[clock]), shift = median_shift(base, new);
  const double looks = look_count(gate), tests = looks * CLOCK_COUNT * (double)gate->cell_count;
  timing.ratio = exp(shift);
  timing.p_slower = p_exceeds(base, new, 0);
  if (timing.p_slower <= FALSE_ALARM / tests && shift > margin / 2)
    timing.verdict = VERDICT_REGRESSION;
  else if (p_exceeds(new, base, -margin) <= FALSE_PASS / looks)
    timing.verdict = VERDICT_PASS;
  return timing;
}

bool run_gate(Pool *pool, const Gate *gate, Pair *pairs, Sampler sampler, void *context) {
  for (size_t samples = gate->first_samples;; samples = next_samples(gate, samples)) {
    if (!sampler(context, pairs, samples)) return false;
    bool unsure = false;
    for (Pair *pair = pairs; pair < pairs + gate->cell_count; pair++) {
      if (!pair->settled) judge_pair(pool, gate, pair);
      unsure |= !pair->settled;
    }
    if (!unsure || samples >= gate->most_samples) return true;
  }
}

bool nothing_compared(const Pair *pairs, size_t count) {
  for (size_t i = 0; i < count; i++)
    if (pairs[i].verdict > VERDICT_PASS || pairs[i].timings[CLOCK_SOLVE].verdict != VERDICT_SKIPPED)
      return false;
  return true;
}

Verdict overall_verdict(const Pair *pairs, size_t count) {
  Verdict worst = VERDICT_SKIPPED;
  for (size_t i = 0; i < count; i++)
    if (pairs[i].verdict > worst) worst = pairs[i].verdict;
  return nothing_compared(pairs, count) ? VERDICT_INCONCLUSIVE : worst;
}
