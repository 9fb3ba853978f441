/* Where a command's files go: found to be writable, and to harm nothing, before the work starts. */
#pragma once

#include "cli/solve_request.h"
#include "datasets/input.h"

/* The path that a user's word stands for: "-" is standard output. Takes NULL. */
const char *destination_named(const char *word);
/* Takes NULL. */
bool is_standard_output(const char *path);

/* `problem` is a file or a model's folder, which need not exist yet, or NULL. */
bool would_replace(const char *path, const char *problem);

/* What can be known without the problem. */
bool check_log_destination(const SolveRequest *request, sheaf_error *error);
/* The rest. Says what the output's format leaves out. */
bool check_output_destination(const SolveRequest *request, const Input *input, sheaf_error *error);
/* Makes the output's folder for a log that goes there, if no model has been written to make it. */
bool make_log_folder(const SolveRequest *request, sheaf_error *error);
