/* A symmetric matrix over the blocks of scene/blocks.h, of which some pairs are stored. */
#pragma once

#include "support/bf16.h"

typedef enum Storage { STORAGE_DOUBLE, STORAGE_FLOAT, STORAGE_BF16 } Storage;

/* The lower triangle, sorted by row, then by column. Each row ends with its diagonal block, which
 * is stored whole. All arrays are on the back end. */
typedef struct BlockMatrix {
  int64_t order, count; /* of rows, and of stored blocks */
  int32_t width;
  uint32_t *row_starts;    /* by row, and one more */
  int32_t *rows, *columns; /* by stored block */
  Storage storage;
  void *values;     /* BLOCK_STRIDE apart, each row by row */
  double *diagonal; /* the diagonal blocks again, unrounded: a lower triangle each */
} BlockMatrix;

/* Blocks are padded to whole loads of 16 bytes. */
#define BLOCK_STRIDE(width) (((width) * (width) + 7) / 8 * 8)

PORTABLE double block_entry(const BlockMatrix *matrix, int64_t block, int row, int column) {
  const int64_t at = block * BLOCK_STRIDE((int64_t)matrix->width) + (row * matrix->width + column);
  if (matrix->storage == STORAGE_DOUBLE) return ((const double *)matrix->values)[at];
  if (matrix->storage == STORAGE_FLOAT) return ((const float *)matrix->values)[at];
  return from_bf16(((const Bf16 *)matrix->values)[at]);
}

PORTABLE void set_block_entry(const BlockMatrix *matrix, int64_t block, int row, int column,
                              double value) {
  const int64_t at = block * BLOCK_STRIDE((int64_t)matrix->width) + (row * matrix->width + column);
  if (matrix->storage == STORAGE_DOUBLE)
    ((double *)matrix->values)[at] = value;
  else if (matrix->storage == STORAGE_FLOAT)
    ((float *)matrix->values)[at] = (float)value;
  else
    ((Bf16 *)matrix->values)[at] = to_bf16((float)value);
}
