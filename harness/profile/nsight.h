/* Nsight Systems or Nsight Compute around the NVTX range "solve" of a `sheaf solve` child. */
#pragma once

#include "cli/solve_request.h"
#include "common/text.h"

typedef struct NsightRequest {
  const char *tool;        /* nsys or ncu, or a path to either */
  const char *report_path; /* NULL: a usual name in this folder */
  TextList arguments;      /* more for the tool */
  bool dry_run;            /* only print the command */
} NsightRequest;

bool run_nsight(const NsightRequest *nsight, const SolveRequest *solve, sheaf_error *error);
