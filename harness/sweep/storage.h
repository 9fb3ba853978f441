/* A sample's log on disk. */
#pragma once

#include <jansson.h>
#include <sheaf/sheaf.h>

/* Writes a line for each key, phase and iteration, and leaves out of the iterations what serves
 * only to watch a solve. It goes by way of `scratch`, so that runs/ never holds part of a file. */
bool store_log(json_t *log, const char *scratch, const char *path, sheaf_error *error);
