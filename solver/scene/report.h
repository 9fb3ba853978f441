/* What kernels tell the host of a step, through a mailbox. */
#pragma once

#include <stdint.h>

typedef enum Breakdown {
  BREAKDOWN_INDEFINITE,    /* CG met a direction without positive curvature */
  BREAKDOWN_BLOCK,         /* a block of a preconditioner was shifted or replaced */
  BREAKDOWN_FACTORIZATION, /* a factorisation failed, and the step is void */
  BREAKDOWN_COUNT
} Breakdown;

/* The model's decrease is the sum of the three called `decrease`. */
typedef struct StepPart {
  double decrease;
  double step_square, parameter_square;
  double gradient; /* largest magnitude */
} StepPart;

typedef struct Report {
  double cost;
  double reach; /* the most that any point's distance from the origin is of its depth */
  /* Without a step and below fp64: the sum of the points' sensitivities, and their count. */
  double sensitivity_sum, sensed_points;
  StepPart views, points;
  double decrease;           /* b'x - x'Ax/2, for the system that the linear solver was given */
  int32_t linear_iterations; /* 0 until the linear solver has stopped */
  int32_t breakdowns[BREAKDOWN_COUNT];
} Report;
