/* The cameras' unknowns as the linear solvers see them: blocks of one width.
 *
 * Each view has a block, its pose and then its intrinsics. Intrinsics that several views share
 * have a block of their own after those, the most shared first. Entries that stand for nothing, or
 * for something held, have the scale 0 and so a zero column. Sharing, holding, scaling and Ceres's
 * additive angle-axis all lie in the map from these unknowns to the views' steps, at no cost for
 * each observation. */
#pragma once

#include "backend/declare.h"
#include "model/view.h"

typedef struct Blocks {
  int64_t views, count;
  int32_t width;
  int64_t shared_views;   /* the views that share come first, in the order of their blocks */
  int32_t *owners;        /* by view: the block of its intrinsics */
  int32_t *shared_starts; /* by shared block, and one more: its first view */
  double *scale;          /* by entry */
  double *maps;           /* by view: 6 x 6, from the pose's entries to its step; NULL for I */
} Blocks;

/* Symmetric and triangular matrices keep their lower triangle, row by row. */
PORTABLE int lower_at(int row, int column) { return row * (row + 1) / 2 + column; }
PORTABLE int triangle_size(int width) { return lower_at(width, 0); }
PORTABLE double symmetric_entry(const double *triangle, int row, int column) {
  return triangle[row < column ? lower_at(column, row) : lower_at(row, column)];
}

/* A column of scale 0 counts for nothing, even where its sums have overflowed. */
PORTABLE double scaled(double scale, double sum) { return scale == 0 ? 0 : scale * sum; }

/* One entry of the step that the unknowns x give a view. */
PORTABLE double view_step(const Blocks *blocks, const double *x, int64_t view, int entry) {
  const int64_t first = (entry < POSE_SIZE ? view : blocks->owners[view]) * blocks->width;
  if (entry >= POSE_SIZE || !blocks->maps) return blocks->scale[first + entry] * x[first + entry];
  const double *row = blocks->maps + (view * POSE_SIZE + entry) * POSE_SIZE;
  double sum = 0;
  UNROLLED (j, POSE_SIZE) sum += row[j] * blocks->scale[first + j] * x[first + j];
  return sum;
}
