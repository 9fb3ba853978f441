/* Products with a CSR matrix of Real, by cuSPARSE. */
#pragma once

#include "sparse/csr.h"

/* The descriptors and the buffer for A x, or for A'x, whose bits differ from run to run. They
 * belong to the back end, and stay valid when the matrix's values change. */
C_LINKAGE void *cuda_plan_sparse_product(Backend *backend, const Csr *csr, bool transposed);
C_LINKAGE void cuda_sparse_product(Backend *backend, void *plan, SparseProduct product);
