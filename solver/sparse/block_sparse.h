/* A block-sparse matrix with blocks of any sizes, and views of ranges of its columns.
 *
 * Rows, columns and cells each number under 2^32; the values may be any number. All arrays are on
 * the back end. No product uses atomics: the transposed one goes by column block, whose cells are
 * cut into short segments, and the segments' sums are added in their order. */
#pragma once

#include "sparse/values.h"

/* A dense block, stored row by row. */
typedef struct __attribute__((aligned(16))) SparseCell {
  int64_t values;    /* where they start */
  uint32_t position; /* its first column; its first row where cells are listed by column */
  uint16_t rows, columns;
} SparseCell;

/* The row blocks, or the column blocks. */
typedef struct SparseLines {
  int64_t blocks, size;
  int32_t thickest;    /* no block is thicker */
  uint32_t *positions; /* by block, and one more: its first row or column */
  uint32_t *starts;    /* by block, and one more: its first cell */
  SparseCell *cells;   /* those of a block in the order of their positions */
} SparseLines;

/* What describes a matrix. Its columns need no `starts` and no `cells`. */
typedef struct BlockSparse {
  SparseLines rows, columns;
  SparseValues values;
} BlockSparse;

/* Some column blocks of a matrix, counted from 0, with the matrix's own values. */
typedef struct BlockView {
  SparseLines rows, columns;
  SparseValues values;
  int64_t cells, segments;
  uint32_t *first_segments; /* by column block, and one more */
  uint32_t *segment_starts; /* by segment, and one more: its first cell */
  void *segment_sums;       /* Real: room for a triangle each */
} BlockView;

/* Of the column blocks from `first` to before `end`. It goes on using the matrix's values and the
 * positions of its rows, and nothing else of it. */
C_LINKAGE BlockView block_view_create(Backend *backend, const BlockSparse *matrix, int64_t first,
                                      int64_t end);

C_LINKAGE void block_view_multiply(Backend *backend, const BlockView *view, SparseProduct product);
C_LINKAGE void block_view_multiply_transposed(Backend *backend, const BlockView *view,
                                              SparseProduct product);

/* The diagonal blocks of A'W A, as lower triangles of Real that start `stride` apart. W is the
 * identity if `weights` is NULL. Else it has a symmetric block for each row block, and `weights`
 * has the row of that block for each row, `rows.thickest` apart. */
C_LINKAGE void block_view_diagonal(Backend *backend, const BlockView *view, const void *weights,
                                   void *triangles, int stride);
