/* One solve, from its request to its files. Each stage passes over a run that has failed. */
#pragma once

#include "cli/solve_printing.h"
#include "cli/solve_request.h"

typedef struct SolveRun {
  const SolveRequest *request;
  RunFacts facts;
  sheaf_solver *solver;
  IterationTable table;
  bool refused; /* for its usage, its input or its destinations; such a run leaves no log */
} SolveRun;

/* Checks the request, loads the problem and starts the device. */
SolveRun *solve_run_start(const SolveRequest *request);
/* Sets up, solves, verifies, and prints unless the request is quiet. */
void solve_run_minimize(SolveRun *run);
/* Writes the output and the log, reports any error, frees the run, and returns the exit status. */
int solve_run_finish(SolveRun *run);
