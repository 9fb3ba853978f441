/* The cells of two sweeps, matched by the plan's names. */
#pragma once

#include "compare/gate.h"

Pair *pair_folders(Pool *pool, const Folder *base, const Folder *new, size_t *count);

/* Refuses a cell whose results do not all come from the same hardware. */
bool check_hardware(const Pair *pairs, size_t count, sheaf_error *error);
