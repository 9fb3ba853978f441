#include "compare/interleave.h"

#include "common/memory.h"
#include "sweep/progress.h"
#include "sweep/sweep.h"

#include <stdlib.h>
#include <sys/param.h>

typedef struct Rivals {
  Pool *pool;
  const Plan *plan;
  Sweep *sweeps[SIDE_COUNT];
  size_t taken; /* of each cell that is not settled, under each build */
  Progress progress;
  sheaf_error *error;
} Rivals;

static bool add_run(Rivals *rivals, Side *side, const char *path) {
  Run *run = pool_allocate(rivals->pool, 1, sizeof *run);
  const bool loaded = run_load(path, run, rivals->error);
  pool_adopt(rivals->pool, &run->pool);
  *POOL_APPEND(rivals->pool, side->runs, side->count) = run;
  return loaded;
}

/* The builds take turns to go first, so that neither gains from what the other left warm. */
static bool take_turn(Rivals *rivals, Pair *pair, size_t cell, size_t repeat) {
  progress_begin(&rivals->progress, pair->problem, pair->label);
  for (size_t turn = 0; turn < SIDE_COUNT; turn++) {
    const size_t side = (turn + repeat) % SIDE_COUNT;
    Sweep *sweep = rivals->sweeps[side];
    if (!sweep_sample(sweep, cell, (int)repeat, -1, rivals->error) ||
        !add_run(rivals, &pair->sides[side],
                 pool_keep(rivals->pool, sweep_log_path(sweep, cell, (int)repeat))))
      return false;
  }
  progress_end(&rivals->progress, pair->problem, pair->label, 1, NULL);
  return true;
}

static bool sample_problem(Rivals *rivals, Pair *pairs, size_t problem, size_t samples) {
  const size_t count = rivals->plan->configuration_count;
  bool sound = true;
  for (int side = 0; sound && side < SIDE_COUNT; side++)
    sound = sweep_claim_problem(rivals->sweeps[side], problem, rivals->error);
  for (size_t repeat = rivals->taken; sound && repeat < samples; repeat++)
    for (size_t cell = problem * count; sound && cell < (problem + 1) * count; cell++)
      sound = pairs[cell].settled || take_turn(rivals, &pairs[cell], cell, repeat);
  for (int side = 0; side < SIDE_COUNT; side++)
    sweep_release_problem(rivals->sweeps[side], problem);
  return sound;
}

static bool sample_unsure(void *context, Pair *pairs, size_t samples) {
  Rivals *rivals = context;
  for (size_t cell = 0; cell < plan_cell_count(rivals->plan); cell++)
    for (size_t i = rivals->taken; i < samples && !pairs[cell].settled; i++)
      progress_expect(&rivals->progress, true, 1);
  bool sound = true;
  for (size_t problem = 0; sound && problem < rivals->plan->problem_count; problem++)
    sound = sample_problem(rivals, pairs, problem, samples);
  rivals->taken = samples;
  return sound;
}

static bool open_sweeps(Rivals *rivals, const Duel *duel) {
  static const char *const FOLDERS[SIDE_COUNT] = {"base", "new"};
  for (int side = 0; side < SIDE_COUNT; side++) {
    const char *folder = pool_text(rivals->pool, "%s/%s", duel->out, FOLDERS[side]);
    const SweepRequest request = {rivals->plan, folder, duel->programs[side], false};
    if (!(rivals->sweeps[side] = sweep_open(&request, rivals->error))) return false;
  }
  return true;
}

Pair *interleave(Pool *pool, const Duel *duel, Gate *gate, sheaf_error *error) {
  Plan plan;
  if (!plan_load(&(PlanRequest){.name = duel->plan, .problems = duel->problems}, &plan, error))
    return NULL;
  gate->cell_count = plan_cell_count(&plan);
  gate->first_samples = MIN(MAX(gate->first_samples, (size_t)plan.repeats), gate->most_samples);
  plan.repeats = (int)gate->first_samples;
  Pair *pairs = pool_allocate(pool, gate->cell_count, sizeof *pairs);
  for (size_t cell = 0; cell < gate->cell_count; cell++)
    pairs[cell] = (Pair){.problem = pool_text(pool, "%s", cell_problem(&plan, cell)->name),
                         .label = pool_text(pool, "%s", cell_configuration(&plan, cell)->label)};
  Rivals rivals = {pool, &plan, .progress.mutex = PTHREAD_MUTEX_INITIALIZER, .error = error};
  progress_start(&rivals.progress);
  const bool done =
      open_sweeps(&rivals, duel) && run_gate(pool, gate, pairs, sample_unsure, &rivals);
  progress_finish(&rivals.progress);
  for (int side = 0; side < SIDE_COUNT; side++) sweep_close(rivals.sweeps[side]);
  plan_free(&plan);
  return done ? pairs : NULL;
}
