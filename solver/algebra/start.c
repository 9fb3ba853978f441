#include "algebra/start.h"

#include "algebra/batch_inverse.h"
#include "algebra/dense_cholesky.h"
#include "algebra/lapack.h"
#include "algebra/sparse_cholesky.h"
#include "options/options.h"

/* The problem decides which factorisation subset takes. */
static bool may_factor_as(const Settings *settings, int direct_solver) {
  return settings->linear_solver == direct_solver ||
         settings->preconditioner == preconditioner_named("subset");
}

void start_host_algebra(const Settings *settings, bool has_device) {
  const bool is_dense =
      may_factor_as(settings, SOLVER_DENSE_SCHUR) || settings->explicit_schur_complement;
  if (may_factor_as(settings, SOLVER_SPARSE_SCHUR)) sparse_cholesky_is_available();
  if (is_dense && !has_device) lapack_is_available();
}

/* The libraries load a kernel at its first launch, so each is run once, on zeros. */
static void run_cholesky(Backend *backend, bool is_double) {
  enum { ORDER = 600 };
  const DenseCholesky dense = dense_cholesky_create(backend, ORDER, is_double);
  double *vector = backend_zeros(backend, ORDER, sizeof *vector);
  backend_clear(backend, dense.matrix,
                (is_double ? sizeof(double) : sizeof(float)) * ORDER * ORDER);
  dense_cholesky_factor(&dense);
  dense_cholesky_solve(&dense, vector, vector);
}

static void run_inverse(Backend *backend) {
  enum { ORDER = 9 };
  double *squares[2];
  for (int i = 0; i < 2; i++) squares[i] = backend_zeros(backend, 1, sizeof(double[ORDER][ORDER]));
  double **pointers = backend_duplicate(backend, squares, 2, sizeof *squares);
  int *info = backend_zeros(backend, 1, sizeof *info);
  if (info) invert_batch(backend, &(InverseBatch){ORDER, 1, pointers, pointers + 1, info});
}

void start_device_algebra(Backend *backend, const Settings *settings) {
  for (int is_double = 0; is_double < 2; is_double++)
    if (may_factor_as(settings, SOLVER_DENSE_SCHUR)) run_cholesky(backend, is_double);
  if (settings->explicit_schur_complement) run_inverse(backend);
  backend_finish(backend);
}
