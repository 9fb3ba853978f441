/* The parts of a report. Each adds its blocks for one machine to the document. */
#pragma once

#include "report/chart.h"
#include "report/document.h"
#include "report/measures.h"

typedef struct Report {
  const Study *study;
  const Machine *machine;
  Document *document;
  Pool *pool; /* the document's */
  Output *output;
  bool all_formats; /* for every problem's plots, however many there are */
} Report;

/* Adds everything, from the title on. */
void compose_report(Report *report, const char *title);

/* answer.c */
const char *answer_text(const Report *report);
const char *caveat_text(const Report *report);
void add_winners(const Report *report);
void add_ranking(const Report *report);

/* grids.c: tables of problems by configurations */
void add_times(const Report *report, Measure measure);
void add_speedups(const Report *report, Measure measure);
void add_iterations(const Report *report);
void add_memory(const Report *report);
void add_whole_runs(const Report *report);

/* trouble.c. The text is "" for a cell whose planned samples all reached every target cleanly. */
const char *trouble_text(Pool *pool, const Cell *cell, const Problem *problem);
/* Why a cell has no figure, in a word or two. */
const char *absence_text(const Cell *cell);
void add_trouble(const Report *report);

/* figures.c and curves.c */
void add_time_figure(const Report *report);
void add_profile(const Report *report, Clock clock);
void add_scaling(const Report *report);
void add_cg_figure(const Report *report);
void add_memory_figures(const Report *report);
void add_problem_figures(const Report *report);
/* A series for each configuration, with no points yet. */
Series *start_series(const Report *report);
Figure *add_line_figure(const Report *report, const char *name, const char *caption,
                        LineChart chart);

/* published.c */
void add_published(const Report *report);

/* csv.c: one row for each cell of every machine */
void write_csv(FILE *stream, const Study *study);

static const Measure MAIN_MEASURE = {CLOCK_SOLVE, MAIN_TARGET};
static const Measure MAIN_MEASURE_WITH_SETUP = {CLOCK_TOTAL, MAIN_TARGET};
