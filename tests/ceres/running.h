#pragma once

#include <jansson.h>

/* Runs the Ceres driver with these `name=value` words, checks its exit status and returns its log,
 * which the caller releases. The refined problem is scratch_path("refined.txt"). */
json_t *run_driver(const char *input, const char *options, int exit_status);
