/* A set of options: their values, their canonical text, and which the caller gave. */
#pragma once

#include "options/table.h"

struct sheaf_options {
  Settings settings;
  char text[MAX_OPTIONS][OPTION_TEXT_SIZE];
  bool given[MAX_OPTIONS];
};

void options_reset(sheaf_options *options);

/* Rewrites the text after a change to the settings. */
void options_describe(sheaf_options *options);

/* The value of `preconditioner` with this name. */
int preconditioner_named(const char *name);

/* Whether that linear solver takes that preconditioner. */
bool solver_takes(int linear_solver, int preconditioner);
