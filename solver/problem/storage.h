/* Building a problem in place, for the readers. */
#pragma once

#include "problem/problem.h"

typedef struct ProblemSize {
  int64_t poses, cameras, points, observations;
} ProblemSize;

/* A problem with nothing in it. */
sheaf_status problem_new(int64_t intrinsics_stride, sheaf_format format, sheaf_problem **problem,
                         sheaf_error *error);

/* Sets the counts. Values that still fit are kept, and new ones are undefined. After a failure the
 * problem can only be freed. */
sheaf_status problem_resize(sheaf_problem *problem, ProblemSize size, sheaf_error *error);

/* Gives pose i camera i, and every camera BAL's model. */
void problem_use_bal_cameras(sheaf_problem *problem);
