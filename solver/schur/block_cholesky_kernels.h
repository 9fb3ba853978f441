/* Between blocks and the scalar matrix and vectors of their free entries. */
#pragma once

#include "schur/block_matrix.h"

typedef struct Packing {
  BlockMatrix matrix;
  int64_t order;         /* the free entries */
  const int32_t *places; /* by entry: its number among them, or -1 */
  const double *damping;
  double shift;
  void *values; /* dense and by columns, unless there are `row_starts` */
  bool is_double;
  const int64_t *row_starts;    /* by free entry */
  const int32_t *block_offsets; /* by stored block: where it begins within its rows */
  const double *b;
  double *packed, *x;
} Packing;

DECLARE_KERNEL(pack_block_row, Packing); /* by stored block and row */
DECLARE_KERNEL(pack_vector, Packing);    /* by entry */
DECLARE_KERNEL(unpack_vector, Packing);  /* by entry */
