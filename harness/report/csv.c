#include "report/escape.h"
#include "report/sections.h"

#include <math.h>

/* The heading is written by the very code that writes a row. */
typedef struct Line {
  FILE *stream;
  bool heading;
  const char *separator;
} Line;

static bool begin_field(Line *line, const char *name) {
  fprintf(line->stream, "%s%s", line->separator, line->heading ? name : "");
  line->separator = ",";
  return !line->heading;
}

static void put_text(Line *line, const char *name, const char *text) {
  if (begin_field(line, name)) put_csv(line->stream, text);
}

static void put_number(Line *line, const char *name, double value) {
  if (begin_field(line, name) && isfinite(value)) fprintf(line->stream, "%.12g", value);
}

static void put_times(Line *line, Pool *pool, const Machine *machine, size_t p, size_t c) {
  const Cell *cell = cell_at(machine, p, c);
  for (int target = 0; target < TARGET_COUNT; target++) {
    const char *key = TARGETS[target].key;
    put_number(line, pool_text(pool, "reached_%s", key), (double)cell->reached_count[target]);
    for (Clock clock = 0; clock < CLOCK_COUNT; clock++) {
      const char *setup = clock == CLOCK_TOTAL ? "_with_setup" : "";
      const Estimate seconds = cell->seconds[clock][target];
      put_number(line, pool_text(pool, "seconds_%s%s", key, setup), seconds.median);
      put_number(line, pool_text(pool, "seconds_%s%s_low", key, setup), seconds.low);
      put_number(line, pool_text(pool, "seconds_%s%s_high", key, setup), seconds.high);
      put_number(line, pool_text(pool, "speedup_%s%s", key, setup),
                 speedup_on(machine, p, c, (Measure){clock, target}));
    }
  }
}

static void write_line(Line line, const Machine *machine, size_t p, size_t c) {
  Pool pool = {0};
  const Problem *problem = machine->problems[p];
  const Cell *cell = cell_at(machine, p, c);
  put_text(&line, "problem", problem->name);
  put_text(&line, "configuration", machine->configurations[c].name);
  put_text(&line, "group", machine->configurations[c].example->group);
  put_text(&line, "hardware", machine->name);
  put_text(&line, "status",
           2 * cell->usable_count > cell->run_count ? run_outcome(cell->typical)
                                                    : absence_text(cell));
  put_text(&line, "trouble", trouble_text(&pool, cell, problem));
  put_number(&line, "planned_samples", (double)cell->planned_count);
  put_number(&line, "samples", (double)cell->run_count);
  put_number(&line, "usable_samples", (double)cell->usable_count);
  put_number(&line, "disturbed_samples", (double)cell->disturbed_count);
  put_number(&line, "mismatched_samples", (double)cell->mismatch_count);
  put_number(&line, "observations", problem->example->observations);
  put_number(&line, "initial_cost", problem->initial_cost);
  put_number(&line, "final_cost", cell->final_cost);
  put_number(&line, "best_cost", problem->best_cost);
  put_text(&line, "best_cost_source", problem->frozen ? "frozen" : "sweep");
  put_number(&line, "setup_seconds", cell->setup_seconds.median);
  put_number(&line, "solve_seconds", cell->solve_seconds.median);
  put_number(&line, "iterations", cell->steps);
  put_number(&line, "linear_iterations", cell->linear_iterations);
  put_number(&line, "iterations_0.1pct", cell->steps_to_target);
  put_number(&line, "linear_iterations_0.1pct", cell->linear_iterations_to_target);
  put_number(&line, "peak_device_bytes", cell->device_bytes);
  put_number(&line, "peak_host_bytes", cell->host_bytes);
  put_text(&line, "baseline", machine->baseline ? machine->baseline : "");
  put_number(&line, "interval_coverage", cell->seconds[CLOCK_SOLVE][MAIN_TARGET].coverage);
  put_times(&line, &pool, machine, p, c);
  put_text(&line, "input", problem->example->planned_problem);
  fputc('\n', line.stream);
  pool_free(&pool);
}

void write_csv(FILE *stream, const Study *study) {
  write_line((Line){stream, true, ""}, study->machines, 0, 0);
  for (const Machine *machine = study->machines; machine < study->machines + study->machine_count;
       machine++)
    for (size_t p = 0; p < machine->problem_count; p++)
      for (size_t c = 0; c < machine->configuration_count; c++)
        if (cell_at(machine, p, c)->planned_count)
          write_line((Line){stream, false, ""}, machine, p, c);
}
