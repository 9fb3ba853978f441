/* A plan's samples in a folder: DIR/sweep.json and one run log a sample in DIR/runs. */
#pragma once

#include "sweep/plan.h"

typedef struct Sweep Sweep;

typedef struct SweepRequest {
  const Plan *plan; /* must outlive the sweep */
  const char *folder;
  const char *program; /* the build of sheaf that solves; NULL: this one */
  bool retry;          /* samples without a usable result run again */
} SweepRequest;

/* Starts or resumes. NULL if the folder holds samples of another build or of other settings. */
Sweep *sweep_open(const SweepRequest *request, sheaf_error *error);
void sweep_close(Sweep *sweep);

/* Fetches and reads a problem, and refuses one that has changed since the folder's samples. */
bool sweep_check_problem(Sweep *sweep, size_t problem, sheaf_error *error);

/* Where a sample's log lies once it is taken. The caller frees it. */
char *sweep_log_path(const Sweep *sweep, size_t cell, int repeat);

typedef enum SampleState {
  SAMPLE_MISSING,
  SAMPLE_USABLE,
  SAMPLE_UNSUPPORTED,
  SAMPLE_FAILED
} SampleState;

/* `note`, unless NULL, gets what is amiss with the sample, or NULL; the caller frees that. */
SampleState sweep_sample_state(const Sweep *sweep, size_t cell, int repeat, char **note);

/* Checks a problem, and locks it against other sweeps until it is released or the sweep is closed.
 * Different threads may claim and sample different problems. */
bool sweep_claim_problem(Sweep *sweep, size_t problem, sheaf_error *error);
void sweep_release_problem(Sweep *sweep, size_t problem);

/* Takes sample number `repeat` of a claimed problem's cell, after the warm-up, unless the folder
 * has it. A sample that fails is stored like any other; false means that the sweep cannot go on.
 * `device` is a GPU's number, or negative for the configuration's own choice. */
bool sweep_sample(Sweep *sweep, size_t cell, int repeat, int device, sheaf_error *error);
