#include "backend/cuda/libraries.cuh"
#include "backend/cuda/sparse_product.h"

#include <cusparse.h>

#define DESCRIBE(backend, ...) LIBRARY_CALL(backend, LIBRARY_CUSPARSE, __VA_ARGS__)

namespace {

struct Plan {
  cusparseSpMatDescr_t matrix;
  cusparseDnVecDescr_t x, y;
  cusparseOperation_t operation;
  cusparseSpMVAlg_t algorithm;
  cudaDataType type;
  void *buffer;
};

/* 0 or 1, in the plan's type. */
const void *factor(const Plan *plan, bool is_one) {
  static const float FLOATS[] = {0, 1};
  static const double DOUBLES[] = {0, 1};
  if (plan->type == CUDA_R_32F) return &FLOATS[is_one];
  return &DOUBLES[is_one];
}

void destroy_plan(Backend *backend, void *resource) {
  const Plan *plan = static_cast<Plan *>(resource);
  if (plan->matrix) DESCRIBE(backend, cusparseDestroySpMat, plan->matrix);
  if (plan->x) DESCRIBE(backend, cusparseDestroyDnVec, plan->x);
  if (plan->y) DESCRIBE(backend, cusparseDestroyDnVec, plan->y);
}

/* The vectors need some memory until a product gives them their own. */
void prepare(Backend *backend, Plan *plan, const Csr *csr, bool transposed) {
  const cusparseIndexType_t index = csr->is_wide ? CUSPARSE_INDEX_64I : CUSPARSE_INDEX_32I;
  const int64_t x_size = transposed ? csr->rows : csr->columns;
  const int64_t y_size = transposed ? csr->columns : csr->rows;
  void *x = backend_zeros(backend, x_size, backend_real_bytes(backend));
  void *y = backend_zeros(backend, y_size, backend_real_bytes(backend));
  const void *one = factor(plan, true);
  size_t bytes = 0;
  if (!backend_failed(backend) &&
      DESCRIBE(backend, cusparseCreateCsr, &plan->matrix, csr->rows, csr->columns, csr->non_zeros,
               csr->starts, csr->indices, csr->values.data, index, index, CUSPARSE_INDEX_BASE_ZERO,
               plan->type) &&
      DESCRIBE(backend, cusparseCreateDnVec, &plan->x, x_size, x, plan->type) &&
      DESCRIBE(backend, cusparseCreateDnVec, &plan->y, y_size, y, plan->type) &&
      CUSPARSE(backend, cusparseSpMV_bufferSize, plan->operation, one, plan->matrix, plan->x, one,
               plan->y, plan->type, plan->algorithm, &bytes)) {
    plan->buffer = backend_zeros(backend, 1, bytes); /* cuSPARSE reads more than it writes */
    CUSPARSE(backend, cusparseSpMV_preprocess, plan->operation, one, plan->matrix, plan->x, one,
             plan->y, plan->type, plan->algorithm, plan->buffer);
  }
  backend_release(backend, y);
  backend_release(backend, x);
}

} // namespace

void *cuda_plan_sparse_product(Backend *backend, const Csr *csr, bool transposed) {
  if (!cuda_library_handle(backend, LIBRARY_CUSPARSE)) return nullptr;
  auto *plan = static_cast<Plan *>(backend_host(backend, 1, sizeof(Plan)));
  if (!plan) return nullptr;
  plan->operation = transposed ? CUSPARSE_OPERATION_TRANSPOSE : CUSPARSE_OPERATION_NON_TRANSPOSE;
  /* The second algorithm gives the same bits on every run, but only without the transpose. */
  plan->algorithm = transposed ? CUSPARSE_SPMV_ALG_DEFAULT : CUSPARSE_SPMV_CSR_ALG2;
  plan->type = backend->variant & VARIANT_FP64 ? CUDA_R_64F : CUDA_R_32F;
  prepare(backend, plan, csr, transposed);
  backend_defer(backend, destroy_plan, plan);
  return backend_failed(backend) ? nullptr : plan;
}

void cuda_sparse_product(Backend *backend, void *its_plan, SparseProduct product) {
  const Plan *plan = static_cast<Plan *>(its_plan);
  if (!backend_failed(backend) &&
      DESCRIBE(backend, cusparseDnVecSetValues, plan->x, const_cast<void *>(product.x)) &&
      DESCRIBE(backend, cusparseDnVecSetValues, plan->y, product.y))
    CUSPARSE(backend, cusparseSpMV, plan->operation, factor(plan, true), plan->matrix, plan->x,
             factor(plan, product.adds), plan->y, plan->type, plan->algorithm, plan->buffer);
}
