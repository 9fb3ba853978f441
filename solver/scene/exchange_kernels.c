#include "scene/exchange_kernels.h"
#include "backend/kernel.h"

KERNEL(import_points, ITEMS) {
  const double *from = args->in_problem_order + 3L * args->layout.point_order[index];
  UNROLLED (i, 3) args->points[i * args->layout.all_points + index] = from[i];
}

KERNEL(export_points, ITEMS) {
  double *to = args->in_problem_order + 3L * args->layout.point_order[index];
  UNROLLED (i, 3) to[i] = args->points[i * args->layout.all_points + index];
}
