/* One run log, checked and reduced to what reports and comparisons use. */
#pragma once

#include "datasets/best_costs.h"
#include "report/pool.h"

#include <jansson.h>
#include <sheaf/sheaf.h>

typedef struct Step {
  double cost, seconds, linear_iterations;
  bool accepted;
} Step;

typedef struct PhaseTime {
  const char *name;
  double seconds;
} PhaseTime;

typedef struct Hardware {
  const char *cpu, *gpu;
  double cores;
} Hardware;

/* Texts are "" and numbers NaN where the log has none. */
typedef struct Run {
  Pool pool;
  const char *path;
  const char *problem, *planned_problem; /* as the solver and as the plan name it */
  const char *label, *group, *settings;
  const char *solver, *linear_solver, *preconditioner;
  const char *status, *reason, *disturbances;
  const char *host, *build, *version, *driver;
  CostKey objective;
  Hardware hardware;
  bool usable; /* it ended by itself, with a result */
  bool cost_mismatch;
  double cameras, points, observations;
  double initial_cost, claimed_cost;
  double final_cost; /* the harness's recomputation where there is one */
  double setup_seconds, solve_seconds;
  double device_bytes, host_bytes;
  Step *steps; /* step 0 is the first evaluation */
  PhaseTime *phases;
  size_t step_count, phase_count;
} Run;

/* A run that a plan calls for and that has no log. Its status is "missing". */
Run run_missing(const char *problem, const char *label);
bool run_is_missing(const Run *run);

/* Free run->pool afterwards, whatever the outcome. */
bool run_load(const char *path, Run *run, sheaf_error *error);
/* The same for a log in memory, which messages call `path`. */
bool run_read(const char *path, const json_t *log, Run *run, sheaf_error *error);

/* A JSON object of the format that this release reads, or NULL. */
json_t *load_versioned_json(const char *path, sheaf_error *error);

/* The CG iterations of the first `steps` steps. */
double run_linear_iterations(const Run *run, size_t steps);
/* The status in words, such as "out of memory". */
const char *run_outcome(const Run *run);

/* The same preparation, loss and constant parameters. */
bool same_variant(const CostKey *a, const CostKey *b);
bool same_objective(const CostKey *a, const CostKey *b);
bool same_processor(const Hardware *a, const Hardware *b);
bool same_hardware(const Hardware *a, const Hardware *b);
const char *hardware_text(Pool *pool, const Hardware *hardware);
