/* Runs sorted into cells by machine, problem and configuration. */
#pragma once

#include "report/folder.h"
#include "stats/estimates.h"

/* The qualities that are timed, and the two clocks. */
enum { TARGET_COUNT = 6, MAIN_TARGET = 1 };
typedef enum Clock { CLOCK_SOLVE, CLOCK_TOTAL, CLOCK_COUNT } Clock;

/* One cost function: the same data with another loss is another problem. */
typedef struct Problem {
  const char *name; /* unique in the study */
  const Run *example;
  double initial_cost, lowest_cost;
  double best_cost; /* f*; NaN where it is not frozen and no run ended */
  bool frozen;
} Problem;

typedef struct Configuration {
  const char *name; /* unique on its machine */
  const Run *example;
  const Folder *folder;
  bool is_baseline;
} Configuration;

/* Times are infinite where the median sample did not get there, and NaN without samples. */
typedef struct Cell {
  const Run **runs;
  size_t run_count, usable_count, disturbed_count, mismatch_count;
  size_t planned_count; /* 0 for a pair that no plan calls for */
  const Run *typical;   /* the usable run with the median solve time, or NULL */
  Estimate seconds[CLOCK_COUNT][TARGET_COUNT];
  size_t reached_count[TARGET_COUNT];
  double steps_to_target, linear_iterations_to_target; /* MAIN_TARGET */
  /* Medians of the usable runs. */
  double steps, linear_iterations, final_cost, device_bytes, host_bytes;
  Estimate setup_seconds, solve_seconds;
} Cell;

/* Timings are set against each other within a machine only. */
typedef struct Machine {
  Hardware hardware;
  const char *name;
  const char *baseline; /* NULL if it did not run here */
  const Problem **problems;
  Configuration *configurations;
  size_t problem_count, configuration_count;
  Cell *cells;
} Machine;

typedef struct Study {
  Pool pool;
  const Folder *folders;
  Problem *problems;
  Machine *machines;
  size_t folder_count, problem_count, machine_count;
} Study;

/* The folders must outlive the study. Free study->pool afterwards. */
void study_build(Study *study, const Folder *folders, size_t folder_count);

/* `name` is a configuration or a group. With NULL it is the plans' own baseline, or else each
 * machine's first configuration. */
bool study_choose_baseline(Study *study, const char *name, sheaf_error *error);

static inline Cell *cell_at(const Machine *machine, size_t problem, size_t configuration) {
  return &machine->cells[problem * machine->configuration_count + configuration];
}

/* The preparation, loss and constant parameters in words; "" for the plain problem. */
const char *variant_text(Pool *pool, const CostKey *key);
