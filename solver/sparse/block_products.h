/* The passes behind a view's products. */
#pragma once

#include "sparse/block_sparse.h"

typedef struct BlockViewProduct {
  BlockView view;
  SparseProduct product;
  const void *weights;
  int32_t spread;          /* threads for each block or segment */
  int32_t sum_size;        /* the room of each segment's sum */
  int32_t triangle_stride; /* 0 where the result is a vector */
} BlockViewProduct;

DECLARE_PASS(multiply_row_blocks, BlockViewProduct); /* by row block and `spread` */
DECLARE_PASS(multiply_segments, BlockViewProduct);   /* by segment and `spread` */
DECLARE_PASS(square_segments, BlockViewProduct);     /* by segment and `spread` */
DECLARE_PASS(add_up_segments, BlockViewProduct);     /* by column block and `sum_size` */
