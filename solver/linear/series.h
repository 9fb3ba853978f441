/* The power series of Weber et al., Power Bundle Adjustment (CVPR 2023):
 * S^-1 = sum over i of (I - B^-1 S)^i B^-1, with B the damped diagonal blocks of F'F.
 * Each term is B^-1 times the residual that the terms before it leave. */
#pragma once

#include "linear/iteration.h"

typedef struct Series {
  void *jacobi;
  const double *damping, *b;
  double *sum, *residual, *term, *product;
  Stopping stopping; /* where the series is the solver */
} Series;

C_LINKAGE Series series_create(System *system);
/* Starts the series of `b`, to be added up in `sum`. */
C_LINKAGE void series_start(Series *series, System *system, const double *b, double *sum);
/* Finds the next term, and unless it is the last its product with S. */
C_LINKAGE void series_next_term(Series *series, System *system, bool is_last);

DECLARE_KERNEL(start_series, Series);
DECLARE_KERNEL(add_term, Series);
DECLARE_KERNEL(add_last_term, Series);
DECLARE_KERNEL(add_and_judge_term, Series);
