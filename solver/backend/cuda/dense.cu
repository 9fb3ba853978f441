#include "backend/cuda/dense.h"
#include "backend/cuda/libraries.cuh"

#include <cublas_v2.h>
#include <cusolverDn.h>

namespace {

struct Workspace {
  cusolverDnParams_t parameters;
  void *on_device, *on_host;
  size_t device_bytes, host_bytes;
  int *info;
};

cudaDataType type_of(const DenseCholesky *self) {
  return self->is_double ? CUDA_R_64F : CUDA_R_32F;
}

void destroy_parameters(Backend *backend, void *parameters) {
  LIBRARY_CALL(backend, LIBRARY_CUSOLVER, cusolverDnDestroyParams,
               static_cast<cusolverDnParams_t>(parameters));
}

} // namespace

void *cuda_cholesky_create(const DenseCholesky *self) {
  Backend *backend = self->backend;
  cuda_start_library(backend, LIBRARY_CUBLAS);
  auto *work = static_cast<Workspace *>(backend_host(backend, 1, sizeof(Workspace)));
  if (!work || !LIBRARY_CALL(backend, LIBRARY_CUSOLVER, cusolverDnCreateParams, &work->parameters))
    return nullptr;
  backend_defer(backend, destroy_parameters, work->parameters);
  CUSOLVER(backend, cusolverDnXpotrf_bufferSize, work->parameters, CUBLAS_FILL_MODE_LOWER,
           self->order, type_of(self), self->matrix, self->order, type_of(self),
           &work->device_bytes, &work->host_bytes);
  work->on_device = backend_allocate(backend, 1, work->device_bytes);
  work->on_host = backend_host(backend, static_cast<int64_t>(work->host_bytes), 1);
  work->info = static_cast<int *>(backend_zeros(backend, 1, sizeof(int)));
  return work;
}

bool cuda_cholesky_factor(const DenseCholesky *self) {
  Backend *backend = self->backend;
  const auto *work = static_cast<const Workspace *>(self->device);
  CUSOLVER(backend, cusolverDnXpotrf, work->parameters, CUBLAS_FILL_MODE_LOWER, self->order,
           type_of(self), self->matrix, self->order, type_of(self), work->on_device,
           work->device_bytes, work->on_host, work->host_bytes, work->info);
  int info = 0;
  backend_download(backend, &info, work->info, sizeof info);
  if (info < 0) cuda_library_check(backend, LIBRARY_CUSOLVER, info, "an argument of its potrf");
  return info == 0 && !backend_failed(backend);
}

void cuda_cholesky_solve(const DenseCholesky *self, void *vector) {
  const int order = static_cast<int>(self->order);
  const cublasOperation_t sweeps[] = {CUBLAS_OP_N, CUBLAS_OP_T};
  for (const cublasOperation_t sweep : sweeps)
    if (self->is_double)
      CUBLAS(self->backend, cublasDtrsv, CUBLAS_FILL_MODE_LOWER, sweep, CUBLAS_DIAG_NON_UNIT, order,
             static_cast<const double *>(self->matrix), order, static_cast<double *>(vector), 1);
    else
      CUBLAS(self->backend, cublasStrsv, CUBLAS_FILL_MODE_LOWER, sweep, CUBLAS_DIAG_NON_UNIT, order,
             static_cast<const float *>(self->matrix), order, static_cast<float *>(vector), 1);
}

void cuda_invert_batch(Backend *backend, const InverseBatch *batch) {
  CUBLAS(backend, cublasDmatinvBatched, batch->order, batch->matrices, batch->order,
         batch->inverses, batch->order, batch->info, batch->count);
}
