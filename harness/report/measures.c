#include "report/measures.h"

#include "common/memory.h"

#include <math.h>
#include <stdlib.h>

const Target TARGETS[TARGET_COUNT] = {
    {"1pct", "1%", 1e-2, false},         {"0.1pct", "0.1%", 1e-3, false},
    {"0.01pct", "0.01%", 1e-4, false},   {"tau0.1", "τ = 0.1", 1e-1, true},
    {"tau0.01", "τ = 0.01", 1e-2, true}, {"tau0.001", "τ = 0.001", 1e-3, true},
};

/* Keeps ratios finite for a log whose clock reads zero. */
static const double CLOCK_TICK = 1e-9;

static double target_cost(const Problem *problem, const Target *target) {
  const double best = problem->best_cost;
  return best +
         target->tolerance * (target->of_decrease ? fmax(problem->initial_cost - best, 0) : best);
}

typedef struct Arrival {
  double seconds, steps, linear_iterations;
} Arrival;

/* The verified final cost decides whether a run got there, and its trace when. A trace that the
 * verification contradicts proves nothing, and the whole solve counts. */
static Arrival arrival_at(const Run *run, double cost) {
  if (!run->usable || !(run->final_cost <= cost)) return (Arrival){INFINITY, INFINITY, INFINITY};
  for (size_t i = 0; i < run->step_count && !run->cost_mismatch; i++)
    if (run->steps[i].cost <= cost)
      return (Arrival){run->steps[i].seconds, (double)i, run_linear_iterations(run, i)};
  return (Arrival){run->solve_seconds, run->step_count ? (double)run->step_count - 1 : NAN,
                   run_linear_iterations(run, run->step_count)};
}

typedef struct Values {
  double *items;
  size_t count;
} Values;

static void add_known(Values *values, double value) {
  if (!isnan(value)) values->items[values->count++] = value;
}

static Estimate take_median(Values *values) {
  const size_t count = values->count;
  values->count = 0;
  return estimate_median(values->items, count);
}

static void measure_arrivals(Cell *cell, const Problem *problem, int target, Values *values) {
  const size_t count = cell->run_count;
  Arrival *arrivals = must_allocate(count, sizeof *arrivals);
  for (size_t i = 0; i < count; i++) {
    arrivals[i] = arrival_at(cell->runs[i], target_cost(problem, &TARGETS[target]));
    cell->reached_count[target] += isfinite(arrivals[i].seconds) != 0;
  }
  for (Clock clock = 0; clock < CLOCK_COUNT; clock++) {
    for (size_t i = 0; i < count; i++) {
      const double setup = clock == CLOCK_TOTAL ? cell->runs[i]->setup_seconds : 0;
      add_known(values, isnan(setup) ? INFINITY : fmax(setup + arrivals[i].seconds, CLOCK_TICK));
    }
    cell->seconds[clock][target] = take_median(values);
  }
  if (target == MAIN_TARGET) {
    for (size_t i = 0; i < count; i++) add_known(values, arrivals[i].steps);
    cell->steps_to_target = take_median(values).median;
    for (size_t i = 0; i < count; i++) add_known(values, arrivals[i].linear_iterations);
    cell->linear_iterations_to_target = take_median(values).median;
  }
  free(arrivals);
}

static Estimate median_of_member(const Cell *cell, size_t offset, Values *values) {
  for (size_t i = 0; i < cell->run_count; i++)
    add_known(values, *(const double *)((const char *)cell->runs[i] + offset));
  return take_median(values);
}

void measure_cell(Cell *cell, const Problem *problem) {
  Values values = {must_allocate(cell->run_count, sizeof(double)), 0};
  for (int target = 0; target < TARGET_COUNT; target++)
    measure_arrivals(cell, problem, target, &values);
  cell->final_cost = median_of_member(cell, offsetof(Run, final_cost), &values).median;
  cell->device_bytes = median_of_member(cell, offsetof(Run, device_bytes), &values).median;
  cell->host_bytes = median_of_member(cell, offsetof(Run, host_bytes), &values).median;
  cell->setup_seconds = median_of_member(cell, offsetof(Run, setup_seconds), &values);
  cell->solve_seconds = median_of_member(cell, offsetof(Run, solve_seconds), &values);
  for (size_t i = 0; i < cell->run_count; i++) {
    const Run *run = cell->runs[i];
    cell->usable_count += run->usable;
    cell->disturbed_count += *run->disturbances != '\0';
    cell->mismatch_count += run->cost_mismatch;
    if (run->step_count) add_known(&values, (double)run->step_count - 1);
    if (run->solve_seconds >= cell->solve_seconds.median &&
        (!cell->typical || run->solve_seconds < cell->typical->solve_seconds))
      cell->typical = run;
  }
  cell->steps = take_median(&values).median;
  for (size_t i = 0; i < cell->run_count; i++)
    add_known(&values, run_linear_iterations(cell->runs[i], cell->runs[i]->step_count));
  cell->linear_iterations = take_median(&values).median;
  free(values.items);
}

double relative_gap(const Problem *problem, double cost) {
  return cost == problem->best_cost ? 0 : (cost - problem->best_cost) / problem->best_cost;
}

bool beats_frozen_cost(const Problem *problem) {
  return problem->frozen && relative_gap(problem, problem->lowest_cost) < -1e-6;
}

double median_seconds(const Machine *machine, size_t problem, size_t configuration,
                      Measure measure) {
  return cell_at(machine, problem, configuration)->seconds[measure.clock][measure.target].median;
}

int fastest_on(const Machine *machine, size_t problem, Measure measure, int except) {
  int fastest = NOBODY;
  double least = INFINITY;
  for (int i = 0; i < (int)machine->configuration_count; i++) {
    const double seconds = median_seconds(machine, problem, i, measure);
    if (i != except && seconds < least) least = seconds, fastest = i;
  }
  return fastest;
}

static double baseline_seconds(const Machine *machine, size_t problem, Measure measure) {
  double least = INFINITY;
  for (size_t i = 0; i < machine->configuration_count; i++)
    if (machine->configurations[i].is_baseline)
      least = fmin(least, median_seconds(machine, problem, i, measure));
  return least;
}

double speedup_on(const Machine *machine, size_t problem, size_t configuration, Measure measure) {
  const double baseline = baseline_seconds(machine, problem, measure);
  const double own = median_seconds(machine, problem, configuration, measure);
  return isfinite(baseline) && isfinite(own) ? baseline / own : NAN;
}

Standing standing_of(const Machine *machine, size_t configuration, Measure measure) {
  const size_t count = machine->problem_count;
  Standing standing = {.configuration = configuration};
  double *slowdowns = must_allocate(3 * count, sizeof(double));
  double *times = slowdowns + count, *speedups = times + count;
  size_t reachable = 0;
  for (size_t p = 0; p < count; p++) {
    const bool planned = cell_at(machine, p, configuration)->planned_count > 0;
    standing.planned += planned;
    const int fastest = fastest_on(machine, p, measure, NOBODY);
    if (fastest == NOBODY) continue;
    const double own = median_seconds(machine, p, configuration, measure);
    const double least = median_seconds(machine, p, fastest, measure);
    standing.wins += own == least;
    times[reachable++] = isfinite(own) ? own : NAN;
    if (isfinite(own)) slowdowns[standing.reached++] = own / least;
    if (planned && isfinite(baseline_seconds(machine, p, measure)))
      speedups[standing.speedup_problems++] = speedup_on(machine, p, configuration, measure);
  }
  standing.slowdown = geometric_mean(slowdowns, standing.reached);
  standing.mean_seconds = geometric_mean(times, reachable);
  standing.speedup = geometric_mean(speedups, standing.speedup_problems);
  free(slowdowns);
  return standing;
}

static int by_rank(const void *left, const void *right) {
  const Standing *a = left, *b = right;
  if (a->reached != b->reached) return a->reached > b->reached ? -1 : 1;
  if (a->reached && a->slowdown != b->slowdown) return a->slowdown < b->slowdown ? -1 : 1;
  return a->configuration < b->configuration ? -1 : 1;
}

const Standing *rank_configurations(Pool *pool, const Machine *machine, Measure measure) {
  Standing *ranks = pool_allocate(pool, machine->configuration_count, sizeof *ranks);
  for (size_t i = 0; i < machine->configuration_count; i++)
    ranks[i] = standing_of(machine, i, measure);
  qsort(ranks, machine->configuration_count, sizeof *ranks, by_rank);
  return ranks;
}
