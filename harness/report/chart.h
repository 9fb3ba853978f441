/* Charts, each written as plots/NAME.dat and the gnuplot script plots/NAME.gp. No series is told
 * from another by its colour alone. */
#pragma once

#include "report/output.h"

typedef struct Point {
  double x, y;
} Point;

typedef struct Series {
  const char *label, *group;
  Point *points;
  size_t count;
} Series;

/* Many series are spread over panels with the same axes, and the reference stands in each. */
typedef struct LineChart {
  const char *title, *x_label, *y_label;
  bool linear_x, share_y; /* axes are otherwise logarithmic; a share runs from 0 to 100 */
  double rule;            /* a level to mark, or 0 */
  const Series *series;
  size_t series_count, reference;
} LineChart;

void write_line_chart(Output *output, const char *name, const LineChart *chart);

/* A labelled row of values for each configuration. */
typedef struct RowChart {
  const char *title, *x_label;
  const char **rows, **columns;
  size_t row_count, column_count;
  double *values; /* row by row; NaN for none */
} RowChart;

/* A mark for each value on a logarithmic axis, over a bar up to the geometric mean of a full row.
 */
void write_dot_chart(Output *output, const char *name, const RowChart *chart);

/* Percentages side by side. */
enum { MOST_PARTS = 9 };
void write_stacked_chart(Output *output, const char *name, const RowChart *chart);
