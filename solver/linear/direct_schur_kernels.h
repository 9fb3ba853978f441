#pragma once

#include "backend/declare.h"
#include "scene/report.h"

/* Reports the step x that solves A x = b. */
typedef struct ExactStep {
  const double *b, *x;
  Report *report;
} ExactStep;
DECLARE_KERNEL(report_exact_step, ExactStep);
