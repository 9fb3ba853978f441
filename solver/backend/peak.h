/* A pass of nothing but multiply-adds, to measure the arithmetic peak against. */
#pragma once

#include "backend/declare.h"

enum { PEAK_CHAINS = 12, PEAK_ROUNDS = 4096, PEAK_FLOPS_A_LANE = 2 * PEAK_CHAINS * PEAK_ROUNDS };

typedef struct Peak {
  double factor;
  double *results; /* by team */
} Peak;
DECLARE_PASS(multiply_and_add, Peak);
