/* A report's order, and its account of what was measured and how. */
#include "common/memory.h"
#include "report/sections.h"

#include <math.h>
#include <string.h>

static const char *const METHOD[] = {
    "A run's time to a target is that of its first iteration at or below the target cost. It "
    "counts "
    "only if the final cost, recomputed by the harness from the returned parameters, meets the "
    "target too. The targets are 1%, 0.1% and 0.01% above the best known cost f*, and "
    "f* + τ (f0 − f*), where f0 is the initial cost.",
    "A sample that fails or stops short counts as infinitely slow, and is never dropped. Intervals "
    "are order statistics that hold the true median with at least 95%, whatever the distribution. "
    "Fewer than six samples give their range instead, which holds it with 94% for five and 75% for "
    "three.",
    "Geometric means of times cover the problems that any configuration reaches, and those of "
    "speed-ups the configuration's own problems that the baseline reaches. Configurations rank by "
    "the problems that they reach, then by their mean ratio to the fastest. Curves show the median "
    "run. Timings from different hardware are never pooled or set against each other.",
};

static const char LEGEND[] =
    "The fastest on each problem is bold. 3/5: three of five planned samples got there. †: some "
    "samples were disturbed. ‡: the logged cost failed its recomputation, so the whole solve "
    "counts.";

static const char *source_of_best_cost(const Report *report, const Problem *problem) {
  if (beats_frozen_cost(problem))
    return pool_text(report->pool, "frozen; a run beat it by %.2g%%",
                     -100 * relative_gap(problem, problem->lowest_cost));
  return problem->frozen ? "frozen" : isnan(problem->best_cost) ? "unknown" : "the sweep's best";
}

static void add_problems(const Report *report) {
  Pool *pool = report->pool;
  Table *table =
      document_add_table(report->document, "problems",
                         "The problems, and the best known cost f* of each.", "lrrrrrlr");
  table_add_texts(report->document, table, "Problem", "Cameras", "Points", "Observations",
                  "Initial cost", "f*", "Source of f*", "Lowest here", NULL);
  for (size_t p = 0; p < report->machine->problem_count; p++) {
    const Problem *problem = report->machine->problems[p];
    const Run *run = problem->example;
    const char *variant = variant_text(pool, &run->objective);
    table_add(report->document, table,
              (Entry){problem->name,
                      .detail = *variant && !strstr(problem->name, variant) ? variant : NULL});
    table_add_texts(report->document, table, whole_text(pool, run->cameras),
                    whole_text(pool, run->points), whole_text(pool, run->observations),
                    cost_text(pool, problem->initial_cost), cost_text(pool, problem->best_cost),
                    source_of_best_cost(report, problem), cost_text(pool, problem->lowest_cost),
                    NULL);
  }
}

static void add_configurations(const Report *report) {
  Table *table =
      document_add_table(report->document, "configurations",
                         "The configurations, with the settings of their plan.", "lllll");
  table_add_texts(report->document, table, "Configuration", "Solver", "Settings", "Commit",
                  "GPU driver", NULL);
  for (size_t c = 0; c < report->machine->configuration_count; c++) {
    const Configuration *configuration = &report->machine->configurations[c];
    const Run *run = configuration->example;
    table_add_texts(report->document, table, configuration->name, run->usable ? run->solver : "",
                    run->settings, run->version, run->driver, NULL);
  }
}

static void add_other_targets(const Report *report) {
  for (int target = 0; target < TARGET_COUNT; target++) {
    if (target == MAIN_TARGET) continue;
    document_add(report->document, BLOCK_FOLD,
                 pool_text(report->pool, "Time to %s", TARGETS[target].label));
    for (Clock clock = 0; clock < CLOCK_COUNT; clock++) {
      add_times(report, (Measure){clock, target});
      add_speedups(report, (Measure){clock, target});
    }
    document_add(report->document, BLOCK_UNFOLD, "");
  }
}

static void add_details(const Report *report) {
  Document *document = report->document;
  add_ranking(report);
  add_time_figure(report);
  add_published(report);
  document_add(document, BLOCK_SUBHEADING, "Time to equal quality");
  document_add(document, BLOCK_PARAGRAPH, LEGEND);
  for (Clock clock = 0; clock < CLOCK_COUNT; clock++) {
    add_times(report, (Measure){clock, MAIN_TARGET});
    add_speedups(report, (Measure){clock, MAIN_TARGET});
  }
  add_other_targets(report);
  document_add(document, BLOCK_SUBHEADING, "Failures and warnings");
  add_trouble(report);
  document_add(document, BLOCK_SUBHEADING, "Problem by problem");
  add_problem_figures(report);
  document_add(document, BLOCK_SUBHEADING, "Profiles and scaling");
  add_profile(report, CLOCK_SOLVE);
  add_profile(report, CLOCK_TOTAL);
  add_scaling(report);
  document_add(document, BLOCK_SUBHEADING, "Iterations");
  add_iterations(report);
  add_cg_figure(report);
  document_add(document, BLOCK_SUBHEADING, "Memory");
  add_memory(report);
  add_memory_figures(report);
  document_add(document, BLOCK_SUBHEADING, "Whole runs");
  add_whole_runs(report);
  document_add(document, BLOCK_SUBHEADING, "What was measured");
  add_problems(report);
  add_configurations(report);
}

static void turn_to_machine(Report *report, size_t index) {
  report->machine = &report->study->machines[index];
  if (report->study->machine_count > 1)
    report->document->prefix = pool_text(report->pool, "machine-%zu-", index + 1);
}

void compose_report(Report *report, const char *title) {
  Document *document = report->document;
  const size_t count = report->study->machine_count;
  document_add(document, BLOCK_TITLE, title);
  for (size_t i = 0; i < count; i++) {
    turn_to_machine(report, i);
    if (count > 1)
      document_add(document, BLOCK_HEADING,
                   pool_text(report->pool, "Machine %zu: %s", i + 1, report->machine->name));
    document_add(document, BLOCK_LEAD, answer_text(report));
    document_add(document, BLOCK_PARAGRAPH, caveat_text(report));
    add_winners(report);
  }
  for (size_t i = 0; i < count; i++) {
    turn_to_machine(report, i);
    document_add(document, BLOCK_HEADING,
                 pool_text(report->pool, "Results on %s", report->machine->name));
    add_details(report);
  }
  document_add(document, BLOCK_HEADING, "Method");
  for (size_t i = 0; i < COUNT_OF(METHOD); i++) document_add(document, BLOCK_PARAGRAPH, METHOD[i]);
}
