/* What `auto` means. */
#pragma once

#include "options/settings.h"
#include "problem/problem.h"

/* Replaces every `auto` by a choice for this problem and machine. */
sheaf_status resolve_settings(Settings *settings, const sheaf_problem *problem, sheaf_error *error);
