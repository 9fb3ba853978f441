#include "algebra/dense_cholesky.h"

#include "algebra/dense_kernels.h"
#include "algebra/lapack.h"
#include "algebra/tiled_cholesky.h"
#include "backend/cuda/dense.h"

#include <math.h>

DenseCholesky dense_cholesky_create(Backend *backend, int64_t order, bool is_double) {
  const size_t bytes = is_double ? sizeof(double) : sizeof(float);
  backend_require(backend, (double)order * (double)order * (double)bytes);
  DenseCholesky self = {.backend = backend, .order = order, .is_double = is_double};
  self.matrix = backend_allocate(backend, order, order * bytes);
  self.vector = backend_zeros(backend, order, bytes);
  if (backend_failed(backend) || !order) return self;
  if (backend_is_device(backend))
    self.device = cuda_cholesky_create(&self);
  else if (lapack_enter(backend, is_double))
    lapack_leave();
  return self;
}

/* Not every library notices a pivot that is not a number, but it spreads to the last one. */
static bool has_finite_pivots(const DenseCholesky *self) {
  union {
    double wide;
    float narrow;
  } last;
  const size_t bytes = self->is_double ? sizeof last.wide : sizeof last.narrow;
  const char *end = (const char *)self->matrix + self->order * self->order * bytes;
  backend_download(self->backend, &last, end - bytes, bytes);
  return self->is_double ? isfinite(last.wide) : isfinite(last.narrow);
}

bool dense_cholesky_factor(const DenseCholesky *self) {
  if (backend_failed(self->backend)) return false;
  if (!self->order) return true;
  return (self->device ? cuda_cholesky_factor(self) : tiled_cholesky_factor(self)) &&
         has_finite_pivots(self);
}

void dense_cholesky_solve(const DenseCholesky *self, const double *b, double *x) {
  if (backend_failed(self->backend) || !self->order) return;
  const VectorCast cast = {b, x, self->vector, self->is_double};
  convert_to_vector(self->backend, self->order, &cast);
  if (self->device)
    cuda_cholesky_solve(self, self->vector);
  else
    tiled_cholesky_solve(self, self->vector);
  convert_from_vector(self->backend, self->order, &cast);
}
