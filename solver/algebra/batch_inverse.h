/* Inverting many small symmetric matrices of one order, by batched cuBLAS or LAPACK. */
#pragma once

#include "backend/declare.h"

/* All on the back end. Matrices are stored whole; of an inverse, read the lower triangle by
 * columns. The order is from 1 to 32. */
typedef struct InverseBatch {
  int order, count;
  double **matrices, **inverses;
  int *info; /* by matrix: not 0 where it has no inverse */
} InverseBatch;

C_LINKAGE void invert_batch(Backend *backend, const InverseBatch *batch);
