/* Points between the problem's order and the layout's. */
#pragma once

#include "layout/layout.h"

typedef struct PointExchange {
  Layout layout;
  double *in_problem_order;
  double *points;
} PointExchange;
DECLARE_KERNEL(import_points, PointExchange);
DECLARE_KERNEL(export_points, PointExchange);
