#pragma once

#include <sheaf/sheaf.h>

sheaf_problem *generated(const char *name);

/* The summary's pointers are not valid. */
sheaf_summary solve_generated(const char *name, const char *options, double target);
