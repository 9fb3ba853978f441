/* Figures that others have published, set beside a sweep that repeats their experiment. */
#include "common/memory.h"
#include "common/message.h"
#include "common/text.h"
#include "report/sections.h"

#include <math.h>
#include <string.h>

static const struct {
  const char *preconditioner;
  double final_cost, linear_seconds, total_seconds, rejected;
  const char *cg_iterations;
} CERES_ROWS[] = {
    {"identity", 2.332405e7, 208.6, 303.4, 5, "49, 500, 386, 312, 129, 148, 387, 46, 500, 447"},
    {"jacobi", 2.257524e7, 82.55, 168.7, 6, "6, 6, 6, 23, 9, 7, 4, 54, 104, 74"},
};

static bool is_the_published_problem(const Run *run) {
  return run->cameras == 13682 && fabs(run->initial_cost / 1.126372e9 - 1) < 1e-5;
}

/* Ceres counts the preconditioner and CG as its linear solver. */
static double linear_seconds(const Run *run) {
  static const char *const PARTS[] = {"linear", "preconditioner", "cg"};
  double seconds = NAN;
  for (size_t i = 0; i < run->phase_count; i++)
    for (size_t k = 0; k < COUNT_OF(PARTS); k++)
      if (text_starts_with(run->phases[i].name, PARTS[k]))
        seconds = fmax(seconds, 0) + run->phases[i].seconds;
  return seconds;
}

static void add_own_row(const Report *report, Table *table, size_t problem, size_t configuration) {
  Pool *pool = report->pool;
  const Machine *machine = report->machine;
  const Cell *cell = cell_at(machine, problem, configuration);
  const Run *run = cell->typical;
  table_add_texts(report->document, table, machine->configurations[configuration].name, NULL);
  table_add(report->document, table,
            (Entry){machine->problems[problem]->name,
                    .detail = run && !is_the_published_problem(run) ? "another problem" : NULL});
  if (!run) {
    table_add_texts(report->document, table, absence_text(cell), "–", "–", "–", "–", NULL);
    return;
  }
  char *counts = text_copy("");
  double rejected = 0;
  for (size_t i = 1; i < run->step_count; i++) {
    rejected += !run->steps[i].accepted;
    text_append(&counts, "%s%s", i > 1 ? ", " : "",
                whole_text(pool, run->steps[i].linear_iterations));
  }
  table_add_texts(report->document, table, cost_text(pool, run->final_cost),
                  rounded_text(pool, linear_seconds(run)),
                  rounded_text(pool, run->setup_seconds + run->solve_seconds),
                  whole_text(pool, rejected), pool_keep(pool, counts), NULL);
}

static void add_ceres_cgnr(const Report *report) {
  Pool *pool = report->pool;
  Document *document = report->document;
  const Machine *machine = report->machine;
  document_add(document, BLOCK_SUBHEADING, "Beside Ceres's published CGNR experiment");
  Table *table = document_add_table(
      document, "published-ceres-cgnr",
      "The published rows come from the change that gave Ceres Solver its CUDA CGNR solver: 10 "
      "steps "
      "on final-13682, not normalised, on a Quadro RTX 6000 and 24 threads of a Core i9-9940X, "
      "with "
      "an eta that it does not state. Ours are median runs on other hardware, so the times give no "
      "speed-up; on another problem, only the pattern compares.",
      "llrrrrl");
  table_add_texts(document, table, "Configuration", "Problem", "Final cost", "Linear solver, s",
                  "Total, s", "Rejected steps", "CG iterations", NULL);
  for (size_t i = 0; i < COUNT_OF(CERES_ROWS); i++)
    table_add_texts(document, table,
                    pool_text(pool, "Ceres, published: %s", CERES_ROWS[i].preconditioner),
                    "final-13682", cost_text(pool, CERES_ROWS[i].final_cost),
                    pool_text(pool, "%g", CERES_ROWS[i].linear_seconds),
                    pool_text(pool, "%g", CERES_ROWS[i].total_seconds),
                    whole_text(pool, CERES_ROWS[i].rejected), CERES_ROWS[i].cg_iterations, NULL);
  for (size_t p = 0; p < machine->problem_count; p++)
    for (size_t c = 0; c < machine->configuration_count; c++)
      if (cell_at(machine, p, c)->planned_count &&
          !strcmp(machine->configurations[c].folder->published, PUBLISHED_CERES_CGNR))
        add_own_row(report, table, p, c);
}

void add_published(const Report *report) {
  bool wanted = false;
  const char *unknown = NULL;
  for (size_t c = 0; c < report->machine->configuration_count; c++) {
    const char *name = report->machine->configurations[c].folder->published;
    if (!strcmp(name, PUBLISHED_CERES_CGNR))
      wanted = true;
    else if (*name)
      unknown = name;
  }
  if (unknown)
    complain("there are no published figures called '%s', only '%s'", unknown,
             PUBLISHED_CERES_CGNR);
  if (wanted) add_ceres_cgnr(report);
}
