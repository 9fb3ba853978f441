/* entry.h in a build without CUDA. */
#include "backend/cuda/dense.h"
#include "backend/cuda/entry.h"
#include "backend/cuda/sparse_product.h"
#include "support/error.h"

static const char ABSENT[] = "this build has no CUDA";

int cuda_device_count(const char **why) {
  *why = ABSENT;
  return 0;
}

sheaf_status cuda_describe(int device, sheaf_device_info *info, sheaf_error *error) {
  (void)device, (void)info;
  return fail(error, SHEAF_UNSUPPORTED, "%s", ABSENT);
}

void *cuda_plan_sparse_product(Backend *backend, const Csr *csr, bool transposed) {
  (void)csr, (void)transposed;
  backend_fail(backend, SHEAF_UNSUPPORTED, "%s", ABSENT);
  return NULL;
}

void cuda_sparse_product(Backend *backend, void *plan, SparseProduct product) {
  (void)plan, (void)product;
  backend_fail(backend, SHEAF_UNSUPPORTED, "%s", ABSENT);
}

void cuda_open(Backend *backend) { backend_fail(backend, SHEAF_UNSUPPORTED, "%s", ABSENT); }

void cuda_load_kernels(Backend *backend) { (void)backend; }

void cuda_start_library(Backend *backend, CudaLibrary library) { (void)backend, (void)library; }

void *cuda_cholesky_create(const DenseCholesky *self) {
  cuda_open(self->backend);
  return NULL;
}

bool cuda_cholesky_factor(const DenseCholesky *self) { return cuda_cholesky_create(self); }

void cuda_cholesky_solve(const DenseCholesky *self, void *vector) { (void)self, (void)vector; }

void cuda_invert_batch(Backend *backend, const InverseBatch *batch) { (void)backend, (void)batch; }

void *cuda_library_symbol(Backend *backend, CudaLibrary library, const char *name) {
  (void)library, (void)name;
  backend_fail(backend, SHEAF_UNSUPPORTED, "%s", ABSENT);
  return NULL;
}

void range_push(const char *name) { (void)name; }

void range_pop(void) {}
