/* The command lines of other solvers: the Ceres driver, and any program behind `command`. */
#pragma once

#include "sweep/plan.h"

typedef struct AdapterFiles {
  const char *input, *log, *output;
} AdapterFiles;

/* The program as the plan names it; NULL for Sheaf itself. */
const char *adapter_program(const PlanConfiguration *configuration);
/* Why a peer whose program is not found cannot run. The caller frees it. */
char *adapter_absence(const PlanConfiguration *configuration);

/* Refuses a command with an unknown placeholder, or without those of the three files. */
bool adapter_check(const PlanConfiguration *configuration, sheaf_error *error);

/* With no `files`, their placeholders stay. `target_cost` is 0 unless target_gap sets one. */
TextList adapter_command(const PlanConfiguration *configuration, const AdapterFiles *files,
                         double target_cost);
void add_solver_flags(const PlanConfiguration *configuration, double target_cost, TextList *words);

/* The run log's `solver` for a command: its group's name, which may not pass for ours. */
const char *adapter_solver_name(const PlanConfiguration *configuration);
