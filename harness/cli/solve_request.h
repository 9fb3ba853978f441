/* What the command line asks of one solve. */
#pragma once

#include "cli/flag_reader.h"
#include "datasets/preparation.h"

typedef struct SolveRequest {
  const char *input, *log_path, *output_path;
  bool quiet, help;
  sheaf_options *options;
  Preparation preparation;
} SolveRequest;

SolveRequest solve_request_new(void);
void solve_request_free(SolveRequest *request);

/* Takes the reader's present word, and its value if it has one. */
bool solve_request_take(SolveRequest *request, FlagReader *flags, sheaf_error *error);
/* Takes all the words, which end with NULL and must outlive the request. */
bool solve_request_read(SolveRequest *request, char **words, sheaf_error *error);

/* For other commands that prepare a problem. False with an error if the present flag is no
 * preparation option, or has a bad value. */
bool take_preparation_flag(Preparation *preparation, FlagReader *flags, sheaf_error *error);
