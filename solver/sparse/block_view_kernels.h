/* The kernels that build a view, in their order. */
#pragma once

#include "sparse/block_sparse.h"

typedef struct ViewBuild {
  BlockSparse matrix;
  BlockView view;
  int64_t first_block;
  uint32_t *cell_blocks, *cell_rows; /* by cell, in the order of the rows */
  uint32_t *by_column;               /* those cells in the order of the columns */
  int32_t *thickest;
} ViewBuild;

DECLARE_KERNEL(shift_view_columns, ViewBuild);  /* by column block, and one more */
DECLARE_KERNEL(count_view_cells, ViewBuild);    /* by row block */
DECLARE_KERNEL(select_view_cells, ViewBuild);   /* by row block */
DECLARE_KERNEL(turn_view_cells, ViewBuild);     /* by cell */
DECLARE_KERNEL(count_view_segments, ViewBuild); /* by column block */
DECLARE_KERNEL(cut_view_segments, ViewBuild);   /* by column block */
