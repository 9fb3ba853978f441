/* Figures over all problems. */
#include "report/sections.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

Series *start_series(const Report *report) {
  const Machine *machine = report->machine;
  Series *series = pool_allocate(report->pool, machine->configuration_count, sizeof *series);
  for (size_t c = 0; c < machine->configuration_count; c++)
    series[c] = (Series){.label = machine->configurations[c].name,
                         .group = machine->configurations[c].example->group};
  return series;
}

Figure *add_line_figure(const Report *report, const char *name, const char *caption,
                        LineChart chart) {
  Figure *figure = document_add_figure(report->document, name, caption);
  chart.series_count = report->machine->configuration_count;
  write_line_chart(report->output, figure->name, &chart);
  return figure;
}

static void add_point(const Report *report, Series *series, double x, double y) {
  *POOL_APPEND(report->pool, series->points, series->count) = (Point){x, y};
}

static size_t winner(const Report *report) {
  return rank_configurations(report->pool, report->machine, MAIN_MEASURE)->configuration;
}

/* Dolan and Moré's profile: the share of all problems solved within a factor of the fastest. */
void add_profile(const Report *report, Clock clock) {
  const Machine *machine = report->machine;
  const Measure measure = {clock, MAIN_TARGET};
  const size_t count = machine->problem_count;
  Series *series = start_series(report);
  double *ratios = pool_allocate(report->pool, count, sizeof *ratios), largest = 1;
  for (size_t c = 0; c < machine->configuration_count; c++) {
    size_t reached = 0;
    for (size_t p = 0; p < count; p++) {
      const double own = median_seconds(machine, p, c, measure);
      if (isfinite(own))
        ratios[reached++] =
            own / median_seconds(machine, p, fastest_on(machine, p, measure, NOBODY), measure);
    }
    sort_doubles(ratios, reached);
    size_t within = 0;
    while (within < reached && ratios[within] == 1) within++;
    add_point(report, &series[c], 1, 100.0 * (double)within / (double)count);
    for (; within < reached; within++) {
      add_point(report, &series[c], ratios[within], 100.0 * (double)within / (double)count);
      add_point(report, &series[c], ratios[within], 100.0 * (double)(within + 1) / (double)count);
      largest = fmax(largest, ratios[within]);
    }
  }
  for (Series *one = series; one < series + machine->configuration_count; one++)
    add_point(report, one, 1.2 * largest, one->points[one->count - 1].y);
  const char *setup = clock == CLOCK_TOTAL ? "with set-up" : "without set-up";
  add_line_figure(
      report, clock == CLOCK_TOTAL ? "profile-with-setup" : "profile",
      pool_text(report->pool,
                "Dolan-Moré performance profile, %s. Higher and further left is better, and a "
                "failure never counts.",
                setup),
      (LineChart){pool_text(report->pool, "Performance profile: time to 0.1%%, %s", setup),
                  "time over the fastest configuration's", "problems solved (%)", .share_y = true,
                  .series = series, .reference = winner(report)});
}

typedef double (*CellValue)(const Cell *cell);

static double milliseconds(const Cell *cell) {
  return 1e3 * cell->seconds[CLOCK_SOLVE][MAIN_TARGET].median;
}
static double cg_iterations(const Cell *cell) { return cell->linear_iterations_to_target; }
static double device_megabytes(const Cell *cell) { return cell->device_bytes / 1e6; }
static double host_megabytes(const Cell *cell) { return cell->host_bytes / 1e6; }

static int by_size(const void *left, const void *right) {
  const Point *a = left, *b = right;
  return a->x != b->x ? (a->x > b->x) - (a->x < b->x) : (a->y > b->y) - (a->y < b->y);
}

static void add_scaling_of(const Report *report, const char *name, const char *title,
                           const char *unit, CellValue value_of) {
  const Machine *machine = report->machine;
  Series *series = start_series(report);
  bool any = false;
  for (size_t c = 0; c < machine->configuration_count; c++) {
    for (size_t p = 0; p < machine->problem_count; p++) {
      const double size = machine->problems[p]->example->observations;
      const double value = value_of(cell_at(machine, p, c));
      if (size > 0 && value > 0 && isfinite(value)) add_point(report, &series[c], size, value);
    }
    if (series[c].count) qsort(series[c].points, series[c].count, sizeof(Point), by_size);
    if (series[c].count < machine->problem_count)
      series[c].label = pool_text(report->pool, "%s (%zu of %zu)", series[c].label, series[c].count,
                                  machine->problem_count);
    any |= series[c].count > 1;
  }
  if (any)
    add_line_figure(
        report, name, pool_text(report->pool, "%s against the problem's size.", title),
        (LineChart){title, "observations", unit, .series = series, .reference = winner(report)});
}

void add_scaling(const Report *report) {
  add_scaling_of(report, "scaling-time", "Time to 0.1% (without set-up)", "ms", milliseconds);
  if (*report->machine->hardware.gpu)
    add_scaling_of(report, "scaling-memory", "Peak device memory", "MB", device_megabytes);
  else
    add_scaling_of(report, "scaling-memory", "Peak host memory", "MB", host_megabytes);
}

typedef struct Row {
  size_t configuration;
  const char *label;
} Row;

/* A row that lacks some problems says so, and gets no bar. */
static void add_dot_figure(const Report *report, const char *name, RowChart chart, const Row *rows,
                           CellValue value_of) {
  const Machine *machine = report->machine;
  Pool *pool = report->pool;
  chart.column_count = machine->problem_count;
  chart.columns = pool_allocate(pool, chart.column_count, sizeof *chart.columns);
  chart.rows = pool_allocate(pool, chart.row_count, sizeof *chart.rows);
  chart.values = pool_allocate(pool, chart.row_count * chart.column_count, sizeof(double));
  bool any = false;
  for (size_t row = 0; row < chart.row_count; row++) {
    size_t known = 0;
    for (size_t p = 0; p < chart.column_count; p++) {
      const double value = value_of(cell_at(machine, p, rows[row].configuration));
      const bool shown = value > 0 && isfinite(value);
      chart.values[row * chart.column_count + p] = shown ? value : NAN;
      chart.columns[p] = machine->problems[p]->name;
      known += shown;
    }
    chart.rows[row] =
        known == chart.column_count
            ? rows[row].label
            : pool_text(pool, "%s (%zu of %zu)", rows[row].label, known, chart.column_count);
    any |= known > 0;
  }
  if (!any) return;
  const char *caption =
      pool_text(pool, "%s. A row that lacks some problems has no mean.", chart.title);
  write_dot_chart(report->output, document_add_figure(report->document, name, caption)->name,
                  &chart);
}

static Row *ranked_rows(const Report *report) {
  const Machine *machine = report->machine;
  const Standing *ranks = rank_configurations(report->pool, machine, MAIN_MEASURE);
  Row *rows = pool_allocate(report->pool, machine->configuration_count, sizeof *rows);
  for (size_t i = 0; i < machine->configuration_count; i++)
    rows[i] = (Row){ranks[i].configuration, machine->configurations[ranks[i].configuration].name};
  return rows;
}

static void add_ranked_figure(const Report *report, const char *name, const char *title,
                              const char *unit, CellValue value_of) {
  add_dot_figure(report, name,
                 (RowChart){title, unit, .row_count = report->machine->configuration_count},
                 ranked_rows(report), value_of);
}

void add_time_figure(const Report *report) {
  add_ranked_figure(report, "time", "Time to 0.1%, without set-up", "ms", milliseconds);
}

void add_memory_figures(const Report *report) {
  add_ranked_figure(report, "memory-device", "Peak device memory", "MB", device_megabytes);
  add_ranked_figure(report, "memory-host", "Peak host memory", "MB", host_megabytes);
}

/* These count their refinements or terms as linear iterations. */
static bool has_no_preconditioner(const Run *run) {
  return !strcmp(run->linear_solver, "dense_schur") ||
         !strcmp(run->linear_solver, "sparse_schur") || !strcmp(run->linear_solver, "power_series");
}

/* NULL for a configuration that never runs CG; "auto" where the choice varies with the problem. */
static const char *preconditioner_of(const Machine *machine, size_t configuration) {
  const char *name = NULL;
  for (size_t p = 0; p < machine->problem_count; p++) {
    const Cell *cell = cell_at(machine, p, configuration);
    if (!(cell->linear_iterations > cell->steps) || has_no_preconditioner(cell->typical)) continue;
    const char *used = *cell->typical->preconditioner ? cell->typical->preconditioner : "unnamed";
    name = name && strcmp(name, used) != 0 ? "auto" : used;
  }
  return name;
}

static int by_label(const void *left, const void *right) {
  const Row *a = left, *b = right;
  const int sign = strcmp(a->label, b->label);
  return sign ? sign : (int)a->configuration - (int)b->configuration;
}

void add_cg_figure(const Report *report) {
  const Machine *machine = report->machine;
  Row *rows = pool_allocate(report->pool, machine->configuration_count, sizeof *rows);
  size_t count = 0;
  for (size_t c = 0; c < machine->configuration_count; c++)
    if ((rows[count].label = preconditioner_of(machine, c))) rows[count++].configuration = c;
  qsort(rows, count, sizeof *rows, by_label);
  for (Row *row = rows; row < rows + count; row++) {
    const char *name = machine->configurations[row->configuration].name;
    row->label =
        strstr(name, row->label) ? name : pool_text(report->pool, "%s (%s)", name, row->label);
  }
  add_dot_figure(
      report, "cg-iterations",
      (RowChart){"CG iterations to 0.1%, by preconditioner", "CG iterations", .row_count = count},
      rows, cg_iterations);
}
