/* The solve that a run log records, asked for again. */
#pragma once

#include "cli/solve_request.h"
#include "common/hash.h"
#include "common/text.h"

/* Start from {0}. */
typedef struct Replay {
  TextList words;
  Sha256 content_sha256; /* of the logged problem, where the log has it */
} Replay;

/* Takes from the log the input, the preparation and each solver option that the request lacks. The
 * replay must outlive the request. */
bool replay_complete(Replay *replay, const char *log_path, SolveRequest *request,
                     sheaf_error *error);
void replay_free(Replay *replay);
