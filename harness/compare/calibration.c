#include "compare/calibration.h"

#include "common/message.h"
#include "compare/pairs.h"
#include "report/escape.h"

#include <math.h>
#include <stdlib.h>

enum { FEWEST_RECORDED = 30 };

typedef struct Trial {
  Pool pool;
  const Gate *gate;
  const Pair *recorded;
  size_t recorded_count;
  size_t slow_cell;
  double slowdown;
  size_t samples_drawn;
  unsigned short random[3];
} Trial;

/* Draws with replacement. The jitter, far below any clock's tick, keeps a sample that is drawn
 * twice from tying with itself. */
static bool draw_samples(void *context, Pair *pairs, size_t samples) {
  Trial *trial = context;
  for (size_t cell = 0; cell < trial->gate->cell_count; cell++) {
    const Side *source = &trial->recorded[cell % trial->recorded_count].sides[BASE];
    for (int s = 0; s < SIDE_COUNT && !pairs[cell].settled; s++)
      for (Side *side = &pairs[cell].sides[s]; side->count < samples; trial->samples_drawn++) {
        Run *run = pool_allocate(&trial->pool, 1, sizeof *run);
        *run = *source->runs[(size_t)(erand48(trial->random) * (double)source->count)];
        run->solve_seconds *= 1 + 1e-9 * erand48(trial->random);
        if (s == NEW && cell == trial->slow_cell) run->solve_seconds *= 1 + trial->slowdown;
        *POOL_APPEND(&trial->pool, side->runs, side->count) = run;
      }
  }
  return true;
}

/* Prints a table's row, and returns the share of trials that found a regression. */
static double run_trials(Trial trial, size_t trials, const char *name) {
  const size_t cells = trial.gate->cell_count;
  size_t verdicts[VERDICT_REGRESSION + 1] = {0};
  for (size_t i = 0; i < trials; i++) {
    trial.slow_cell = i % cells;
    Pair *pairs = pool_allocate(&trial.pool, cells, sizeof *pairs);
    run_gate(&trial.pool, trial.gate, pairs, draw_samples, &trial);
    verdicts[overall_verdict(pairs, cells)]++;
    pool_free(&trial.pool);
  }
  printf("| %s | %zu | %zu | %zu | %.1f |\n", name, verdicts[VERDICT_PASS],
         verdicts[VERDICT_INCONCLUSIVE], verdicts[VERDICT_REGRESSION],
         (double)trial.samples_drawn / (double)(trials * cells * SIDE_COUNT));
  return (double)verdicts[VERDICT_REGRESSION] / (double)trials;
}

static void describe_cell(Pool *pool, const Pair *pair) {
  const Side *side = &pair->sides[BASE];
  double *times = pool_allocate(pool, side->count, sizeof *times);
  for (size_t i = 0; i < side->count; i++) times[i] = side->runs[i]->solve_seconds;
  const double median = estimate_median(times, side->count).median;
  put_plain(stdout,
            pool_text(pool, "- %s, %s: %zu samples on %s; median %.4g ms, quartiles %.1f%% apart",
                      pair->problem, pair->label, side->count,
                      hardware_text(pool, &side->runs[0]->hardware), 1e3 * median,
                      100 * (times[side->count * 3 / 4] - times[side->count / 4]) / median));
  putchar('\n');
}

/* Keeps the cells that have enough samples. */
static bool check_recording(Pair *pairs, size_t *count, sheaf_error *error) {
  size_t kept = 0;
  for (const Pair *pair = pairs; pair < pairs + *count; pair++) {
    const Side *side = &pair->sides[BASE];
    for (size_t i = 0; i < side->count; i++)
      if (!side->runs[i]->usable)
        return set_error(error, SHEAF_BAD_INPUT,
                         "%s has no result, so it cannot serve to calibrate", side->runs[i]->path);
    if (side->count >= FEWEST_RECORDED)
      pairs[kept++] = *pair;
    else
      complain("%s, %s is left out, with %zu samples", pair->problem, pair->label, side->count);
  }
  *count = kept;
  return kept ? check_hardware(pairs, kept, error)
              : set_error(error, SHEAF_BAD_INPUT,
                          "a calibration needs a cell of %d samples or more", FEWEST_RECORDED);
}

bool calibrate(const Folder *recorded, Gate gate, Calibration calibration, bool *sound,
               sheaf_error *error) {
  Pool pool = {0};
  Trial trial = {.gate = &gate, .random = {1, 2, 3}};
  Pair *cells = pair_folders(&pool, recorded, recorded, &trial.recorded_count);
  trial.recorded = cells;
  const bool ready = check_recording(cells, &trial.recorded_count, error);
  if (ready) {
    gate.cell_count = calibration.cell_count ? calibration.cell_count : trial.recorded_count;
    for (size_t i = 0; i < trial.recorded_count; i++) describe_cell(&pool, &trial.recorded[i]);
    printf(
        "\n| %zu comparisons of %zu cells | Pass | Inconclusive | Regression | Samples a side |\n"
        "|---|--:|--:|--:|--:|\n",
        calibration.trials, gate.cell_count);
    const double alarms = run_trials(trial, calibration.trials, "the same build");
    trial.slowdown = gate.thresholds[CLOCK_SOLVE];
    const double caught = run_trials(
        trial, calibration.trials, pool_text(&pool, "one cell %g%% slower", 100 * trial.slowdown));
    printf("\nIn 100 comparisons: %.2f false alarms, and the slowdown caught %.2f times.\n",
           100 * alarms, 100 * caught);
    *sound = alarms <= 0.01 && caught >= 0.95;
  }
  pool_free(&pool);
  return ready;
}
