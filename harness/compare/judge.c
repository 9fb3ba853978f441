/* The checks on one cell: that it ran, what has no noise, and then its times. */
#include "common/memory.h"
#include "common/text.h"
#include "compare/gate.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char *const SIDE_NAMES[SIDE_COUNT] = {"base", "new"};

__attribute__((format(printf, 4, 5))) static void find(Pool *pool, Pair *pair, Verdict verdict,
                                                       const char *format, ...) {
  char text[1024];
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(text, sizeof text, format, arguments);
  va_end(arguments);
  pair->finding = pool_text(pool, "%s%s%s", pair->finding, *pair->finding ? "; " : "", text);
  if (verdict > pair->verdict) pair->verdict = verdict;
}

typedef struct Census {
  size_t failed, unsupported, mismatched, disturbed;
  const Run *failure, *success;
} Census;

static Census census_of(const Side *side) {
  Census census = {0};
  for (size_t i = side->count; i--;) {
    const Run *run = side->runs[i];
    *(run->usable ? &census.success : &census.failure) = run;
    census.failed += !run->usable;
    census.unsupported += !strcmp(run->status, "unsupported");
    census.mismatched += run->cost_mismatch;
    census.disturbed += *run->disturbances != '\0';
  }
  return census;
}

static void find_failure(Pool *pool, Pair *pair, Verdict verdict, const char *what,
                         const Census *census, size_t total) {
  const Run *run = census->failure;
  find(pool, pair, verdict, "%s: %zu of %zu %s%s%s%s", what, census->failed, total,
       run_outcome(run), *run->reason ? " (" : "", run->reason, *run->reason ? ")" : "");
}

/* Returns whether both sides have results that can be compared. */
static bool check_presence(Pool *pool, Pair *pair, const Census *base, const Census *new) {
  const size_t base_count = pair->sides[BASE].count, new_count = pair->sides[NEW].count;
  for (int side = 0; side < SIDE_COUNT; side++)
    if (!pair->sides[side].count)
      find(pool, pair, VERDICT_INCONCLUSIVE, "missing from the %s sweep", SIDE_NAMES[side]);
  if (!base_count || !new_count) return false;
  if (base->unsupported == base_count && new->unsupported == new_count)
    find(pool, pair, VERDICT_SKIPPED, "unsupported by both builds");
  else if (new->failed && (!base->failed || (base->success && !new->success)))
    find_failure(pool, pair, VERDICT_REGRESSION, "newly failing", new, new_count);
  else if (new->failed)
    find_failure(pool, pair, VERDICT_INCONCLUSIVE, "fails under both builds", new, new_count);
  else if (!base->success)
    find_failure(pool, pair, VERDICT_PASS, "works now, and did not before", base, base_count);
  if (new->mismatched)
    find(pool, pair, base->mismatched ? VERDICT_INCONCLUSIVE : VERDICT_REGRESSION,
         "the logged cost fails its recomputation%s", base->mismatched ? " under both builds" : "");
  if (!base->success || !new->success) return false;
  if (same_objective(&base->success->objective, &new->success->objective)) return true;
  find(pool, pair, VERDICT_INCONCLUSIVE, "the problem, its preparation or its loss has changed");
  return false;
}

static double final_cost(const Run *run) { return run->final_cost; }
static double device_bytes(const Run *run) { return run->device_bytes; }
static double step_count(const Run *run) {
  return run->step_count ? (double)run->step_count - 1 : NAN;
}
static double cg_count(const Run *run) { return run_linear_iterations(run, run->step_count); }

/* Sheaf repeats these exactly. For a solver that does not, the whole range must have risen. */
static void check_exact(Pool *pool, Pair *pair, const char *name, double (*value_of)(const Run *),
                        double tolerance) {
  double low[SIDE_COUNT] = {NAN, NAN}, high[SIDE_COUNT] = {NAN, NAN};
  bool repeatable = true;
  for (int side = 0; side < SIDE_COUNT; side++)
    for (size_t i = 0; i < pair->sides[side].count; i++) {
      const Run *run = pair->sides[side].runs[i];
      if (!run->usable) continue;
      low[side] = fmin(low[side], value_of(run));
      high[side] = fmax(high[side], value_of(run));
      repeatable &= !strcmp(run->solver, "sheaf") && strcmp(run->status, "time_limit") != 0;
    }
  repeatable &= pair->sides[BASE].count > 1 && low[BASE] == high[BASE];
  const double now = repeatable ? high[NEW] : low[NEW];
  if (now > high[BASE] * (1 + tolerance))
    find(pool, pair, VERDICT_REGRESSION, "%s rose from %.12g to %.12g", name, high[BASE], now);
}

static double phase_median(const Side *side, const char *name, double *values) {
  size_t count = 0;
  for (size_t i = 0; i < side->count; i++) {
    const Run *run = side->runs[i];
    if (!run->usable) continue;
    values[count] = 0;
    for (size_t k = 0; k < run->phase_count; k++)
      if (!strcmp(run->phases[k].name, name)) values[count] += run->phases[k].seconds;
    count++;
  }
  return estimate_median(values, count).median;
}

/* The phase whose median grew by the most seconds. */
static void name_slowed_phase(Pool *pool, Pair *pair, const Run *example) {
  double *values = must_allocate(pair->sides[BASE].count + pair->sides[NEW].count, sizeof *values);
  const char *slowed = NULL;
  double before = 0, after = 0;
  for (size_t k = 0; k < example->phase_count; k++) {
    const char *name = example->phases[k].name;
    const double base = phase_median(&pair->sides[BASE], name, values);
    const double new = phase_median(&pair->sides[NEW], name, values);
    if (new - base > after - before) slowed = name, before = base, after = new;
  }
  free(values);
  if (slowed)
    find(pool, pair, VERDICT_REGRESSION, "the phase that slowed most is %s, from %s to %s", slowed,
         seconds_text(before).text, seconds_text(after).text);
  else if (example->phase_count)
    find(pool, pair, VERDICT_REGRESSION, "no phase slowed, so the time was lost between them");
}

static Timing time_pair(const Gate *gate, const Pair *pair, Clock clock) {
  double *logs[SIDE_COUNT];
  size_t counts[SIDE_COUNT] = {0, 0};
  for (int side = 0; side < SIDE_COUNT; side++) {
    logs[side] = must_allocate(pair->sides[side].count, sizeof(double));
    for (size_t i = 0; i < pair->sides[side].count; i++) {
      const Run *run = pair->sides[side].runs[i];
      const double setup = clock == CLOCK_TOTAL ? fmax(run->setup_seconds, 0) : 0;
      if (run->usable)
        logs[side][counts[side]++] = log(fmin(fmax(setup + run->solve_seconds, 1e-9), 1e30));
    }
  }
  const Timing timing = judge_times(gate, clock, logs, counts);
  free(logs[BASE]);
  free(logs[NEW]);
  return timing;
}

/* Returns whether the times leave it unsure. */
static bool check_times(Pool *pool, const Gate *gate, Pair *pair, const Run *example) {
  const Timing *solve = &pair->timings[CLOCK_SOLVE], *total = &pair->timings[CLOCK_TOTAL];
  for (Clock clock = 0; clock < CLOCK_COUNT; clock++)
    pair->timings[clock] = time_pair(gate, pair, clock);
  if (solve->verdict == VERDICT_REGRESSION) {
    find(pool, pair, VERDICT_REGRESSION, "the solve is %.1f%% slower (p = %.1e)",
         100 * (solve->ratio - 1), solve->p_slower);
    name_slowed_phase(pool, pair, example);
  } else if (total->verdict == VERDICT_REGRESSION) {
    find(pool, pair, VERDICT_REGRESSION,
         "set-up and solve are %.1f%% slower (p = %.1e); the phase that slowed is the set-up",
         100 * (total->ratio - 1), total->p_slower);
  }
  for (Clock clock = 0; clock < CLOCK_COUNT && pair->verdict != VERDICT_REGRESSION; clock++)
    if (pair->timings[clock].verdict == VERDICT_INCONCLUSIVE) {
      find(pool, pair, VERDICT_INCONCLUSIVE,
           "too few samples for this noise to rule out a %g%% slowdown of %s",
           100 * gate->thresholds[clock], clock == CLOCK_SOLVE ? "the solve" : "set-up and solve");
      return true;
    }
  return false;
}

void judge_pair(Pool *pool, const Gate *gate, Pair *pair) {
  const Census census[SIDE_COUNT] = {census_of(&pair->sides[BASE]), census_of(&pair->sides[NEW])};
  pair->verdict = VERDICT_SKIPPED;
  pair->finding = "";
  pair->settled = true;
  for (Clock clock = 0; clock < CLOCK_COUNT; clock++)
    pair->timings[clock] = (Timing){VERDICT_SKIPPED, {NAN, NAN}, NAN, NAN};
  if (!check_presence(pool, pair, &census[BASE], &census[NEW])) return;
  if (pair->verdict < VERDICT_PASS) pair->verdict = VERDICT_PASS;
  check_exact(pool, pair, "the final cost", final_cost, gate->cost_tolerance);
  check_exact(pool, pair, "iterations", step_count, gate->count_tolerance);
  check_exact(pool, pair, "CG iterations", cg_count, gate->count_tolerance);
  check_exact(pool, pair, "device bytes", device_bytes, gate->count_tolerance);
  bool comparable = true;
  for (int side = 0; side < SIDE_COUNT; side++) {
    const size_t count = pair->sides[side].count, planned = pair->sides[side].planned_count;
    if (count < planned)
      find(pool, pair, VERDICT_INCONCLUSIVE, "%zu of %zu %s samples are missing", planned - count,
           planned, SIDE_NAMES[side]);
    /* Interleaved samples suffer a disturbance alike; stored ones do not. */
    const bool spoilt = !gate->most_samples && 2 * census[side].disturbed > count;
    comparable &= !spoilt;
    if (census[side].disturbed)
      find(pool, pair, spoilt ? VERDICT_INCONCLUSIVE : VERDICT_PASS,
           "%zu of %zu %s samples were disturbed", census[side].disturbed, count, SIDE_NAMES[side]);
  }
  if (strcmp(census[BASE].success->settings, census[NEW].success->settings) != 0)
    find(pool, pair, VERDICT_PASS, "the plans' settings differ");
  const bool clean = pair->verdict == VERDICT_PASS;
  if (comparable) pair->settled = !check_times(pool, gate, pair, census[NEW].success) || !clean;
}
