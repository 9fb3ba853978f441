/* What the command line asks of one solve. */
#pragma once

#include "cli/flag_reader.h"
#include "common/text.h"
#include "datasets/preparation.h"

typedef struct SolveRequest {
  const char *input, *log_path, *output_path;
  bool quiet, help;
  bool identify;                  /* hash the problem even without a log */
  const char *const *other_flags; /* the command's own, for suggestions; ends with NULL */
  sheaf_options *options;
  Preparation preparation;
} SolveRequest;

SolveRequest solve_request_new(void);
void solve_request_free(SolveRequest *request);

/* Takes the reader's present word, and its value if it has one. */
bool solve_request_take(SolveRequest *request, FlagReader *flags, sheaf_error *error);
/* Takes all the words, which end with NULL and must outlive the request. */
bool solve_request_read(SolveRequest *request, char **words, sheaf_error *error);

/* Adds the words that ask for this input, these options and these files. */
void solve_request_words(const SolveRequest *request, TextList *words);
/* Adds the flags for a preparation's canonical text. */
void add_preparation_flags(const char *text, TextList *words);
/* Sets each option that was given in `from` and not in `options`. */
void add_missing_options(sheaf_options *options, const sheaf_options *from);

/* For other commands that prepare a problem. False with an error if the present flag is no
 * preparation option, or has a bad value. */
bool take_preparation_flag(Preparation *preparation, FlagReader *flags, sheaf_error *error);
