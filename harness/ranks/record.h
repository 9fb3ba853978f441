/* What a solve across ranks adds to the summary and the log. Nothing, for any other or for NULL. */
#pragma once

#include <jansson.h>
#include <sheaf/sheaf.h>

void print_ranks(const sheaf_solver *solver);
void add_ranks_record(json_t *log, const sheaf_solver *solver);
