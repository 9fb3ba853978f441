/* Cholesky's factorisation of a sparse matrix, by CHOLMOD on the host, in double precision. The
 * pattern is analysed once. Without CHOLMOD the back end fails with SHEAF_UNSUPPORTED. */
#pragma once

#include "backend/declare.h"

typedef struct SparseCholesky SparseCholesky;

/* A lower triangle by rows, with ascending columns and the whole diagonal; on the host. */
typedef struct LowerPattern {
  int64_t order;
  const int64_t *row_starts, *columns;
} LowerPattern;

/* Whether this build has CHOLMOD and can load it. */
C_LINKAGE bool sparse_cholesky_is_available(void);
/* Fills `ordering`, on the host, with the rows in an order that keeps the factor sparse. */
C_LINKAGE void sparse_ordering(Backend *backend, LowerPattern pattern, int64_t *ordering);
/* The pattern's arrays must last as long as the result, which belongs to the back end. `ordering`
 * may be NULL; that of a matrix of blocks is found much faster from the blocks' own pattern. */
C_LINKAGE SparseCholesky *sparse_cholesky_create(Backend *backend, LowerPattern pattern,
                                                 const int64_t *ordering);
/* `values` follow the pattern, on the back end. False if the matrix is not positive definite. */
C_LINKAGE bool sparse_cholesky_factor(SparseCholesky *self, const double *values);
/* x = A^-1 b, on the back end; they may be the same. It waits for the back end. */
C_LINKAGE void sparse_cholesky_solve(SparseCholesky *self, const double *b, double *x);
