/* Figures of one problem, from each cell's median run. */
#include "report/sections.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* PDF and PNG take most of a report's time, and pictures most of its page's size. */
enum { MOST_FEATURED = 10 };
static const double SMALLEST_GAP = 1e-7;

typedef struct Subject {
  size_t problem;
  const char *slug;
  bool featured;
} Subject;

static void add_curves(const Report *report, Subject subject, bool gap, bool by_time) {
  const Machine *machine = report->machine;
  const Problem *problem = machine->problems[subject.problem];
  Pool *pool = report->pool, points = {0};
  Series *series = start_series(report);
  for (size_t c = 0; c < machine->configuration_count; c++) {
    const Cell *cell = cell_at(machine, subject.problem, c);
    const Run *run = cell->typical;
    const char *remark = 2 * cell->usable_count <= cell->run_count ? absence_text(cell)
                         : run->cost_mismatch                      ? "cost mismatch"
                         : !run->step_count                        ? "no trace"
                                                                   : NULL;
    if (remark) series[c].label = pool_text(pool, "%s (%s)", series[c].label, remark);
    if (!run) continue;
    series[c].count = run->step_count;
    series[c].points = pool_allocate(&points, run->step_count, sizeof(Point));
    for (size_t i = 0; i < run->step_count; i++) {
      const Step *step = &run->steps[i];
      series[c].points[i] =
          (Point){by_time ? 1e3 * step->seconds : (double)i,
                  gap ? fmax(relative_gap(problem, step->cost), SMALLEST_GAP) : step->cost};
    }
  }
  const int fastest = fastest_on(machine, subject.problem, MAIN_MEASURE, NOBODY);
  const char *title = pool_text(pool, "%s: %s against %s", problem->name,
                                gap ? "gap to f*" : "cost", by_time ? "time" : "iterations");
  const LineChart chart = {title,
                           by_time ? "ms, without set-up" : "iteration",
                           gap ? "(f − f*) / f*" : "cost",
                           .linear_x = !by_time,
                           .rule = gap ? TARGETS[MAIN_TARGET].tolerance : 0,
                           .series = series,
                           .reference = fastest == NOBODY ? 0 : fastest};
  const char *name = pool_text(pool, "%s-%s-%s", gap ? "gap" : "cost",
                               by_time ? "time" : "iterations", subject.slug);
  const char *caption =
      pool_text(pool, "%s.%s", title, gap ? " The level line is 0.1%, and gaps end at 1e-7." : "");
  add_line_figure(report, name, caption, chart)->featured = subject.featured;
  pool_free(&points);
}

static double timed_seconds(const Run *run) {
  double phases = 0;
  for (size_t i = 0; i < run->phase_count; i++) phases += run->phases[i].seconds;
  return fmax(phases, run->solve_seconds);
}

static double phase_share(const Run *run, const char *name) {
  double seconds = 0;
  for (size_t i = 0; i < run->phase_count; i++)
    if (!strcmp(run->phases[i].name, name)) seconds += run->phases[i].seconds;
  return seconds > 0 ? 100 * seconds / timed_seconds(run) : 0;
}

typedef struct Phases {
  const char *names[MOST_PARTS];
  size_t count;
} Phases;

/* The phases with the largest share of any run, largest first, and then "other". They are chosen
 * once, so that a phase keeps its colour and letter from problem to problem. */
static Phases choose_phases(const Machine *machine) {
  Phases chosen = {0};
  while (chosen.count < MOST_PARTS - 1) {
    const char *largest = NULL;
    double most = 0;
    for (size_t cell = 0; cell < machine->problem_count * machine->configuration_count; cell++) {
      const Run *run = machine->cells[cell].typical;
      for (size_t i = 0; run && i < run->phase_count; i++) {
        const char *name = run->phases[i].name;
        double share = phase_share(run, name);
        for (size_t k = 0; k < chosen.count; k++)
          if (!strcmp(chosen.names[k], name)) share = 0;
        if (share > most) most = share, largest = name;
      }
    }
    if (!largest) break;
    chosen.names[chosen.count++] = largest;
  }
  chosen.names[chosen.count++] = "other";
  return chosen;
}

static void add_phases(const Report *report, Subject subject, Phases phases) {
  const Machine *machine = report->machine;
  Pool *pool = report->pool;
  const size_t most = machine->configuration_count;
  const Run **runs = pool_allocate(pool, most, sizeof(const Run *));
  RowChart chart = {pool_text(pool, "%s: time by phase", machine->problems[subject.problem]->name),
                    "share of the whole solve (%)",
                    pool_allocate(pool, most, sizeof(char *)),
                    phases.names,
                    .column_count = phases.count,
                    .values = pool_allocate(pool, most * MOST_PARTS, sizeof(double))};
  for (size_t c = 0; c < most; c++) {
    const Run *run = cell_at(machine, subject.problem, c)->typical;
    if (!run || !run->phase_count) continue;
    runs[chart.row_count] = run;
    chart.rows[chart.row_count++] = pool_text(pool, "%s (%s ms)", machine->configurations[c].name,
                                              rounded_text(pool, 1e3 * run->solve_seconds));
  }
  if (!chart.row_count) return;
  for (size_t row = 0; row < chart.row_count; row++) {
    double *shares = chart.values + row * chart.column_count, rest = 100;
    for (size_t k = 0; k + 1 < chart.column_count; k++)
      rest -= shares[k] = phase_share(runs[row], chart.columns[k]);
    shares[chart.column_count - 1] = fmax(rest, 0);
  }
  Figure *figure = document_add_figure(
      report->document, pool_text(pool, "phases-%s", subject.slug),
      pool_text(pool, "%s, for the configurations that log their phases.", chart.title));
  figure->featured = subject.featured;
  write_stacked_chart(report->output, figure->name, &chart);
}

/* A part of a file name, safe on any file system, that no earlier problem has. */
static const char *slug_of(const Report *report, const char **slugs, size_t problem) {
  char *slug = pool_text(report->pool, "%.60s", report->machine->problems[problem]->name);
  size_t length = 0;
  for (const char *letter = slug; *letter; letter++)
    if (isalnum((unsigned char)*letter))
      slug[length++] = (char)tolower(*letter);
    else if (length && slug[length - 1] != '-')
      slug[length++] = '-';
  slug[length - (length && slug[length - 1] == '-')] = '\0';
  bool taken = !*slug;
  for (size_t i = 0; i < problem; i++) taken |= !strcmp(slugs[i], slug);
  return taken ? pool_text(report->pool, "%s_%zu", slug, problem + 1) : slug;
}

/* The featured problems are spread evenly from the smallest to the largest. */
static bool is_featured(const Report *report, size_t problem) {
  const Machine *machine = report->machine;
  if (report->all_formats || machine->problem_count <= MOST_FEATURED) return true;
  const double size = fmax(machine->problems[problem]->example->observations, 0);
  size_t rank = 0;
  for (size_t p = 0; p < machine->problem_count; p++) {
    const double other = fmax(machine->problems[p]->example->observations, 0);
    rank += other < size || (other == size && p < problem);
  }
  for (size_t i = 0; i < MOST_FEATURED; i++)
    if (rank == i * (machine->problem_count - 1) / (MOST_FEATURED - 1)) return true;
  return false;
}

void add_problem_figures(const Report *report) {
  const Machine *machine = report->machine;
  if (!report->all_formats && machine->problem_count > MOST_FEATURED)
    document_add(report->document, BLOCK_PARAGRAPH,
                 pool_text(report->pool,
                           "%d problems, spread by size, are shown here and drawn in every format. "
                           "The others are SVG files; sheaf report --all-formats treats all alike.",
                           MOST_FEATURED));
  const char **slugs = pool_allocate(report->pool, machine->problem_count, sizeof *slugs);
  const Phases phases = choose_phases(machine);
  for (size_t p = 0; p < machine->problem_count; p++) {
    slugs[p] = slug_of(report, slugs, p);
    if (isnan(machine->problems[p]->lowest_cost)) continue;
    const Subject subject = {p, slugs[p], is_featured(report, p)};
    document_add(report->document, BLOCK_FOLD, machine->problems[p]->name);
    add_curves(report, subject, true, true);
    add_curves(report, subject, true, false);
    add_curves(report, subject, false, true);
    add_curves(report, subject, false, false);
    add_phases(report, subject, phases);
    document_add(report->document, BLOCK_UNFOLD, "");
  }
}
