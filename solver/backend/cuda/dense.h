/* Dense algebra by cuSOLVER and cuBLAS, for algebra/. */
#pragma once

#include "algebra/batch_inverse.h"
#include "algebra/dense_cholesky.h"

/* Returns the value for `device`. */
C_LINKAGE void *cuda_cholesky_create(const DenseCholesky *self);
C_LINKAGE bool cuda_cholesky_factor(const DenseCholesky *self);
/* In place, in the matrix's precision. */
C_LINKAGE void cuda_cholesky_solve(const DenseCholesky *self, void *vector);
C_LINKAGE void cuda_invert_batch(Backend *backend, const InverseBatch *batch);
