/* What `sheaf solve` prints. */
#pragma once

#include "runlog/run_log.h"

enum { MOST_HELD_ROWS = 512 };

/* Holds rows back for a moment, so that a fast solve prints nothing on the solver's clock. Start
 * from {0}. */
typedef struct IterationTable {
  sheaf_iteration held[MOST_HELD_ROWS];
  size_t held_count;
  double printed_at;
} IterationTable;

void iteration_table_add(IterationTable *table, const sheaf_iteration *row);
void iteration_table_flush(IterationTable *table);

/* The name, the sizes and the preparation, a line each. */
void print_problem(const Input *input);
/* For a run that has a summary. The first prints the problem, the device and the options. */
void print_configuration(const RunFacts *run);
void print_solve_summary(const RunFacts *run);
