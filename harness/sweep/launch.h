/* One run of one cell in a child process. */
#pragma once

#include "sweep/programs.h"

typedef struct Launch {
  const Plan *plan;
  const PlanProblem *problem;
  const PlanConfiguration *configuration;
  const Program *program;
  const char *content_sha256;
  const char *scratch;     /* an absolute path; the problem's own folder */
  const char *unsupported; /* if this is known beforehand, nothing is run */
  int device;              /* negative: the configuration's choice */
} Launch;

/* The run log, with `sample` but for its repeat, however the run ended. NULL only if the fault is
 * not the solver's, as with a full disk. */
json_t *launch_sample(const Launch *launch, sheaf_error *error);

/* The cost at which a configuration's target_gap stops it; 0 without a gap or a frozen f*. */
double gap_target_cost(const PlanConfiguration *configuration, const char *content_sha256);

/* Sets the error and returns false. */
bool problem_changed(const PlanProblem *problem, sheaf_error *error);
