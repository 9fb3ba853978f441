/* What a peer is given, and the check of what it returns. */
#pragma once

#include "datasets/preparation.h"
#include "runlog/gpu_monitor.h"

typedef struct PeerInput {
  char *path;     /* a plain BAL file, already prepared */
  json_t *record; /* the run log's `problem` */
} PeerInput;

/* Writes the file into `scratch` unless it is there. SHEAF_UNSUPPORTED for a problem that BAL
 * cannot hold. */
bool peer_input_make(PeerInput *input, const char *problem, const Preparation *preparation,
                     const char *scratch, sheaf_error *error);
void peer_input_free(PeerInput *input);

/* Whether a log's status is one that comes with a refined problem. */
bool claims_result(const json_t *log);

/* Recomputes both costs from the input's observations, and sets the log's `verified_cost` and
 * `cost_mismatch`. False if the output is no answer to that input. */
bool verify_peer(json_t *log, const sheaf_options *options, const sheaf_problem *input,
                 const char *output_path, sheaf_error *error);

/* NULL for NO_DEVICE. */
GpuMonitor *peer_monitor_open(int32_t device);
