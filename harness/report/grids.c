/* Tables with an entry for each problem and configuration. */
#include "common/text.h"
#include "report/sections.h"

#include <math.h>
#include <string.h>

typedef struct Spot {
  size_t problem, configuration;
  const Cell *cell;
  Measure measure;
} Spot;

typedef struct Grid {
  const char *name, *caption;
  Entry (*entry)(const Report *report, Spot spot);
  Entry (*mean)(const Report *report, size_t configuration, Measure measure); /* or NULL */
  Measure measure;
} Grid;

/* Index 0 on either axis is the heading, and the means follow the last problem. */
static Entry grid_entry(const Report *report, const Grid *grid, size_t p, size_t c,
                        bool by_problem) {
  const Machine *machine = report->machine;
  const bool mean = grid->mean && p > machine->problem_count;
  if (!p && !c) return (Entry){.text = by_problem ? "Problem" : "Configuration"};
  if (!p) return (Entry){.text = machine->configurations[c - 1].name};
  if (!c) return (Entry){.text = mean ? "Geometric mean" : machine->problems[p - 1]->name};
  if (mean) return grid->mean(report, c - 1, grid->measure);
  const Cell *cell = cell_at(machine, p - 1, c - 1);
  if (!cell->usable_count)
    return (Entry){.text = absence_text(cell), .trouble = cell->planned_count > 0};
  return grid->entry(report, (Spot){p - 1, c - 1, cell, grid->measure});
}

/* The longer axis runs down the page. */
static void add_grid(const Report *report, Grid grid) {
  const Machine *machine = report->machine;
  const bool by_problem = machine->problem_count >= machine->configuration_count;
  const size_t problems = 1 + machine->problem_count + (grid.mean && machine->problem_count > 1);
  const size_t configurations = 1 + machine->configuration_count;
  const size_t columns = by_problem ? configurations : problems;
  char *alignment = memset(pool_allocate(report->pool, columns + 1, 1), 'r', columns);
  alignment[0] = 'l';
  Table *table = document_add_table(report->document, grid.name, grid.caption, alignment);
  for (size_t i = 0; i < problems * configurations; i++) {
    const size_t row = i / columns, column = i % columns;
    table_add(report->document, table,
              grid_entry(report, &grid, by_problem ? row : column, by_problem ? column : row,
                         by_problem));
  }
}

/* Follows a detail with how many of the planned samples count, and the cell's flags. */
static const char *flagged(const Report *report, const char *detail, const Cell *cell,
                           size_t counted) {
  char *text = text_copy(detail);
  if (counted < cell->planned_count) text_append(&text, " %zu/%zu", counted, cell->planned_count);
  if (cell->disturbed_count) text_append(&text, " †");
  if (cell->mismatch_count) text_append(&text, " ‡");
  pool_keep(report->pool, text);
  return *text ? text + (*text == ' ') : NULL;
}

static Entry estimate_entry(const Report *report, const Cell *cell, Estimate seconds,
                            size_t counted) {
  Pool *pool = report->pool;
  const char *interval = seconds.coverage > 0
                             ? pool_text(pool, "[%s, %s]", rounded_text(pool, 1e3 * seconds.low),
                                         rounded_text(pool, 1e3 * seconds.high))
                             : "";
  return (Entry){.text = rounded_text(pool, 1e3 * seconds.median),
                 .detail = flagged(report, interval, cell, counted)};
}

static Entry time_entry(const Report *report, Spot spot) {
  const Estimate seconds = spot.cell->seconds[spot.measure.clock][spot.measure.target];
  const size_t reached = spot.cell->reached_count[spot.measure.target];
  if (isfinite(seconds.median)) {
    Entry entry = estimate_entry(report, spot.cell, seconds, reached);
    entry.best =
        report->machine->configuration_count > 1 &&
        fastest_on(report->machine, spot.problem, spot.measure, NOBODY) == (int)spot.configuration;
    return entry;
  }
  const bool untimed = isfinite(spot.cell->seconds[CLOCK_SOLVE][spot.measure.target].median);
  return (Entry){.text = untimed ? "no set-up time" : absence_text(spot.cell),
                 .detail = flagged(report, "", spot.cell, reached ? reached : (size_t)-1),
                 .trouble = true};
}

static Entry mean_time(const Report *report, size_t configuration, Measure measure) {
  const double seconds = standing_of(report->machine, configuration, measure).mean_seconds;
  return (Entry){.text = rounded_text(report->pool, 1e3 * seconds)};
}

static const char *measure_name(const Report *report, const char *stem, Measure measure) {
  return pool_text(report->pool, "%s-%s%s", stem, TARGETS[measure.target].key,
                   measure.clock == CLOCK_TOTAL ? "-with-setup" : "");
}

static const char *measure_words(const Report *report, Measure measure) {
  const Target *target = &TARGETS[measure.target];
  return pool_text(report->pool, "%s%s%s, %s set-up",
                   target->of_decrease ? "f* + τ (f0 − f*) with " : "within ", target->label,
                   target->of_decrease ? "" : " of f*",
                   measure.clock == CLOCK_TOTAL ? "with" : "without");
}

void add_times(const Report *report, Measure measure) {
  const char *caption =
      pool_text(report->pool, "Time to %s: median and confidence interval, in ms.",
                measure_words(report, measure));
  add_grid(report,
           (Grid){measure_name(report, "time", measure), caption, time_entry, mean_time, measure});
}

static Entry speedup_entry(const Report *report, Spot spot) {
  Entry entry = time_entry(report, spot);
  if (entry.trouble) return entry;
  const double speedup =
      speedup_on(report->machine, spot.problem, spot.configuration, spot.measure);
  entry.text = isnan(speedup) ? "no baseline time" : ratio_text(report->pool, speedup);
  entry.detail = flagged(report, "", spot.cell, spot.cell->reached_count[spot.measure.target]);
  entry.best &= !isnan(speedup);
  return entry;
}

static Entry mean_speedup(const Report *report, size_t configuration, Measure measure) {
  const Standing standing = standing_of(report->machine, configuration, measure);
  const bool partial =
      isfinite(standing.speedup) && standing.speedup_problems < report->machine->problem_count;
  return (Entry){
      .text = ratio_text(report->pool, standing.speedup),
      .detail = partial ? counted_text(report->pool, standing.speedup_problems, "problem") : NULL};
}

void add_speedups(const Report *report, Measure measure) {
  if (!report->machine->baseline) return;
  const char *caption =
      pool_text(report->pool, "Speed-up over the baseline (%s) in the time to %s.",
                report->machine->baseline, measure_words(report, measure));
  add_grid(report, (Grid){measure_name(report, "speedup", measure), caption, speedup_entry,
                          mean_speedup, measure});
}

static Entry count_entry(const Report *report, double to_target, double in_all) {
  if (isnan(in_all)) return (Entry){.text = "not logged"};
  return (Entry){.text = isinf(to_target) ? "not reached" : whole_text(report->pool, to_target),
                 .detail = pool_text(report->pool, "(%s)", whole_text(report->pool, in_all)),
                 .trouble = isinf(to_target)};
}

static Entry steps_entry(const Report *report, Spot spot) {
  return count_entry(report, spot.cell->steps_to_target, spot.cell->steps);
}

static Entry cg_entry(const Report *report, Spot spot) {
  return count_entry(report, spot.cell->linear_iterations_to_target, spot.cell->linear_iterations);
}

void add_iterations(const Report *report) {
  add_grid(report, (Grid){"iterations",
                          "Levenberg-Marquardt steps to within 0.1% of f*, rejected ones included, "
                          "and in brackets those of the whole solve.",
                          .entry = steps_entry});
  add_grid(report, (Grid){"cg-iterations",
                          "CG iterations to within 0.1% of f*, and in brackets those of the whole "
                          "solve.",
                          .entry = cg_entry});
}

static Entry memory_entry(const Report *report, double bytes) {
  return (Entry){.text = rounded_text(report->pool, bytes > 0 ? bytes / 1e6 : NAN)};
}

static Entry device_entry(const Report *report, Spot spot) {
  return memory_entry(report, spot.cell->device_bytes);
}

static Entry host_entry(const Report *report, Spot spot) {
  return memory_entry(report, spot.cell->host_bytes);
}

void add_memory(const Report *report) {
  if (*report->machine->hardware.gpu)
    add_grid(report, (Grid){"memory-device", "Peak device memory, in MB.", .entry = device_entry});
  add_grid(report, (Grid){"memory-host", "Peak host memory, in MB.", .entry = host_entry});
}

static Entry cost_entry(const Report *report, Spot spot) {
  const double gap = relative_gap(report->machine->problems[spot.problem], spot.cell->final_cost);
  const char *detail = isfinite(gap) ? pool_text(report->pool, "%+.4f%%", 100 * gap) : "";
  return (Entry){.text = cost_text(report->pool, spot.cell->final_cost),
                 .detail = flagged(report, detail, spot.cell, spot.cell->usable_count)};
}

static Entry setup_entry(const Report *report, Spot spot) {
  return estimate_entry(report, spot.cell, spot.cell->setup_seconds, spot.cell->usable_count);
}

static Entry solve_entry(const Report *report, Spot spot) {
  return estimate_entry(report, spot.cell, spot.cell->solve_seconds, spot.cell->usable_count);
}

void add_whole_runs(const Report *report) {
  add_grid(report, (Grid){"final-cost", "Final cost, and its gap to f*.", .entry = cost_entry});
  add_grid(report, (Grid){"setup-time", "Set-up time, in ms.", .entry = setup_entry});
  add_grid(report, (Grid){"solve-time",
                          "Time of the whole solve, in ms. Solves stop at different costs, so this "
                          "is no ranking.",
                          .entry = solve_entry});
}
