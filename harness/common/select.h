#pragma once

#include <stddef.h>

/* The value that sorting would put at `rank` (from 0, below `count`), in linear time on all cores.
 */
double value_at_rank(const double *values, size_t count, size_t rank);
