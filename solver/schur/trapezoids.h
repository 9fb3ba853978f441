/* Numbering the cells of many triangles, so that threads can share them evenly.
 *
 * A segment of size n has the rows 0, 1, ... of n, n - 1, ... cells: a triangle, or a trapezoid
 * where the height is capped. Its cell (row, column) stands for the pair of its members `column`
 * and `column + row`, so row 0 pairs each with itself, and a cap keeps the pairs that lie near.
 * Cells are numbered by segment, then by row. Sizes are below 2^31, and all cells below 2^63. */
#pragma once

#include "backend/declare.h"

#include <math.h>

enum { NO_HEIGHT_CAP = INT32_MAX };

typedef struct Trapezoids {
  int64_t segments, cells;
  int64_t height_cap;
  const uint32_t *starts; /* by segment, and one more: its first member */
  int64_t *first_cells;   /* likewise */
} Trapezoids;

typedef struct Cell {
  int64_t segment, size, row, column;
} Cell;

/* `starts` is on the back end; `height_cap` is at least 1. Release `first_cells` when done. */
C_LINKAGE Trapezoids trapezoids_create(Backend *backend, const uint32_t *starts, int64_t segments,
                                       int64_t height_cap);

PORTABLE int64_t cells_above(int64_t size, int64_t row) { return row * size - row * (row - 1) / 2; }

/* The largest k with k (k + 1) / 2 <= count. The root is off by one at most. */
PORTABLE int64_t triangular_root(int64_t count) {
  int64_t root = (int64_t)(sqrt(2 * (double)count + 0.25) - 0.5);
  while (root * (root + 1) / 2 > count) root--;
  while ((root + 1) * (root + 2) / 2 <= count) root++;
  return root;
}

PORTABLE int64_t segment_size(const Trapezoids *trapezoids, int64_t segment) {
  return trapezoids->starts[segment + 1] - trapezoids->starts[segment];
}

/* The cell of that number, which is below `cells`. */
PORTABLE Cell cell_at(const Trapezoids *trapezoids, int64_t number) {
  int64_t segment = 0;
  for (int64_t end = trapezoids->segments; end - segment > 1;) {
    const int64_t middle = (segment + end) / 2;
    if (trapezoids->first_cells[middle] <= number)
      segment = middle;
    else
      end = middle;
  }
  const int64_t size = segment_size(trapezoids, segment);
  const int64_t within = number - trapezoids->first_cells[segment];
  /* Counted from the whole triangle's tip, the rows have 1, 2, ... cells. */
  const int64_t row = size - 1 - triangular_root(cells_above(size, size) - 1 - within);
  const Cell cell = {segment, size, row, within - cells_above(size, row)};
  return cell;
}

/* Moves on to the next cell, which must exist. */
PORTABLE void next_cell(const Trapezoids *trapezoids, Cell *cell) {
  if (++cell->column < cell->size - cell->row) return;
  cell->column = 0;
  if (++cell->row < cell->size && cell->row < trapezoids->height_cap) return;
  cell->row = 0;
  do cell->size = segment_size(trapezoids, ++cell->segment);
  while (!cell->size);
}

DECLARE_KERNEL(count_cells, Trapezoids); /* by segment */
