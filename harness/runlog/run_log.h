/* The JSON record of one solve; docs/solving.md describes it. */
#pragma once

#include "datasets/input.h"
#include "runlog/environment.h"
#include "runlog/gpu_monitor.h"
#include "runlog/plain_cost.h"

enum { RUN_LOG_FORMAT = 1 };

/* What is known of a run, however far it got. */
typedef struct RunFacts {
  Input input;                  /* without a problem if that could not be loaded */
  const sheaf_options *options; /* as given */
  const sheaf_summary *summary; /* NULL unless the minimizer ran */
  sheaf_error error;            /* SHEAF_OK, or why it failed */
  int32_t device;               /* or NO_DEVICE */
  GpuMonitor *monitor;
  double context_seconds, verified_cost;
  PixelErrors errors_before, errors_after;
  uint64_t peak_host_bytes;
} RunFacts;

json_t *run_log_record(const RunFacts *run);

/* Options by name, with typed values. */
json_t *solver_options_record(const sheaf_options *options, bool only_given);
