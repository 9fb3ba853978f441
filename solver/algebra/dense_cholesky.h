/* Cholesky's factorisation of one dense matrix on the back end, by cuSOLVER or LAPACK. */
#pragma once

#include "backend/declare.h"

typedef struct DenseCholesky {
  Backend *backend;
  int64_t order;
  bool is_double; /* or float */
  void *matrix;   /* its lower triangle: (row, column) lies at row + column * order */
  void *vector;   /* scratch */
  void *device;   /* cuSOLVER's workspace */
} DenseCholesky;

C_LINKAGE DenseCholesky dense_cholesky_create(Backend *backend, int64_t order, bool is_double);
/* Overwrites the matrix with its factor, and waits. False if it is not positive definite. */
C_LINKAGE bool dense_cholesky_factor(const DenseCholesky *self);
/* x = A^-1 b, on the back end; they may be the same. It neither waits nor allocates. */
C_LINKAGE void dense_cholesky_solve(const DenseCholesky *self, const double *b, double *x);
