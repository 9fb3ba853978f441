/* y = A x for a symmetric block matrix. A team takes a row, and then the column below it as the
 * rest of that row, so no two teams write to one place. */
#pragma once

#include "schur/block_matrix.h"

typedef struct BlockProduct {
  Backend *backend;
  BlockMatrix matrix;      /* in the passes' precision, or in bf16 beside fp32 */
  uint32_t *column_starts; /* by column, and one more */
  uint32_t *column_blocks; /* the stored blocks by column, each with its diagonal one first */
  void *rounded;           /* Real: x, a padded record for each block */
  const double *roots;     /* of a Whitening, if the blocks are stored in its bases */
  const double *x;
  double *y;
} BlockProduct;

C_LINKAGE BlockProduct block_product_create(Backend *backend, const BlockMatrix *matrix);
C_LINKAGE void block_product_apply(const BlockProduct *self, const double *x, double *y);

#define VECTOR_STRIDE(width) (((width) + 3) / 4 * 4)

DECLARE_PASS(round_vector, BlockProduct);       /* by entry */
DECLARE_PASS(multiply_block_row, BlockProduct); /* by row */
