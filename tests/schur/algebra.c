/* The factorisations, on matrices whose solutions are known. */
#include "algebra/batch_inverse.h"
#include "algebra/dense_cholesky.h"
#include "algebra/sparse_cholesky.h"
#include "backends.h"

#include <dlfcn.h>
#include <math.h>

enum { ORDER = 700 };

/* Positive definite, and close to banded. */
static double entry_at(int64_t row, int64_t column) {
  return pow(0.8, fabs((double)(row - column)));
}

static double solution_at(int64_t row) { return sin((double)row); }

/* b = A x for the part of A within `band` of the diagonal. */
static double *right_side(Backend *backend, int64_t band) {
  double b[ORDER] = {0};
  for (int64_t i = 0; i < ORDER; i++)
    for (int64_t j = 0; j < ORDER; j++)
      if (i - j <= band && j - i <= band) b[i] += entry_at(i, j) * solution_at(j);
  return backend_duplicate(backend, b, ORDER, sizeof *b);
}

static void fill_dense(const DenseCholesky *dense, double last) {
  Backend *backend = dense->backend;
  const int64_t count = (int64_t)ORDER * ORDER;
  void *host = backend_host(backend, count, sizeof(double));
  for (int64_t i = 0; host && i < count; i++) {
    const double entry = i + 1 < count ? entry_at(i % ORDER, i / ORDER) : last;
    if (dense->is_double)
      ((double *)host)[i] = entry;
    else
      ((float *)host)[i] = (float)entry;
  }
  backend_upload(backend, dense->matrix, host, count * (dense->is_double ? 8 : 4));
}

static void solve_dense(bool is_double, int threads, double x[ORDER]) {
  Backend backend;
  open_backend(&backend, threads);
  const DenseCholesky dense = dense_cholesky_create(&backend, ORDER, is_double);
  fill_dense(&dense, 0.6);
  const bool passes_indefinite = dense_cholesky_factor(&dense);
  fill_dense(&dense, 1);
  const bool passes_definite = dense_cholesky_factor(&dense);
  double *b = right_side(&backend, ORDER);
  dense_cholesky_solve(&dense, b, b);
  backend_download(&backend, x, b, ORDER * sizeof *x);
  close_backend(&backend);
  assert_true(passes_definite && !passes_indefinite);
}

static void dense_solves_with_the_same_bits_on_any_threads(void **state) {
  (void)state;
  for (int is_double = 0; is_double < 2; is_double++) {
    double x[2][ORDER];
    solve_dense(is_double, 1, x[0]);
    solve_dense(is_double, 3, x[1]);
    for (int i = 0; i < ORDER; i++) assert_near(x[0][i], solution_at(i), is_double ? 1e-12 : 1e-4);
    assert_memory_equal(x[0], x[1], sizeof x[0]);
  }
}

static void a_dense_matrix_too_large_is_refused_with_its_size(void **state) {
  (void)state;
  Backend backend;
  open_backend(&backend, 1);
  dense_cholesky_create(&backend, 10000000, true);
  backend_close(&backend);
  assert_int_equal(backend.failure.status, SHEAF_OUT_OF_MEMORY);
  assert_contains(backend.failure.message, "80000000");
}

/* CHOLMOD takes the narrow band column by column, and the wide one by supernodes. */
static void check_band(int64_t band) {
  Backend backend;
  open_backend(&backend, 2);
  int64_t *starts = backend_host(&backend, ORDER + 1, sizeof *starts);
  int64_t *columns = backend_host(&backend, ORDER * (band + 1), sizeof *columns);
  double *values = backend_host(&backend, ORDER * (band + 1), sizeof *values);
  int64_t count = 0;
  for (int64_t row = 0; row < ORDER; starts[++row] = count)
    for (int64_t column = row > band ? row - band : 0; column <= row; column++) {
      columns[count] = column;
      values[count++] = entry_at(row, column);
    }
  SparseCholesky *sparse =
      sparse_cholesky_create(&backend, (LowerPattern){ORDER, starts, columns}, NULL);
  assert_non_null(sparse);
  for (int is_definite = 0; is_definite < 2; is_definite++) {
    values[count - 1] = is_definite ? 1 : 0.5;
    assert_int_equal(
        sparse_cholesky_factor(sparse, backend_duplicate(&backend, values, count, sizeof *values)),
        is_definite);
  }
  double *b = right_side(&backend, band);
  sparse_cholesky_solve(sparse, b, b);
  const double *x = on_host(&backend, b, ORDER, sizeof *x);
  for (int i = 0; i < ORDER; i++) assert_near(x[i], solution_at(i), 1e-11);
  close_backend(&backend);
}

static void sparse_solves_after_a_failed_factorization(void **state) {
  (void)state;
  if (!sparse_cholesky_is_available()) skip();
  check_band(20);
  check_band(150);
}

static void a_batch_reports_each_singular_matrix(void **state) {
  (void)state;
  Backend backend;
  open_backend(&backend, 2);
  const double matrices[3][4] = {{2, 1, 1, 1}, {1, 1, 1, 1}, {4, 0, 0, 8}};
  double *squares[6];
  for (int i = 0; i < 6; i++)
    squares[i] = backend_duplicate(&backend, matrices[i % 3], 4, sizeof(double));
  double **pointers = backend_duplicate(&backend, squares, 6, sizeof *squares);
  int *info = backend_duplicate(&backend, (int[]){7, 0, 7}, 3, sizeof *info);
  invert_batch(&backend, &(InverseBatch){2, 3, pointers, pointers + 3, info});
  info = on_host(&backend, info, 3, sizeof *info);
  assert_true(!info[0] && info[1] && !info[2]);
  const double *first = on_host(&backend, squares[3], 4, sizeof *first);
  const double *last = on_host(&backend, squares[5], 4, sizeof *last);
  assert_near(fabs(first[0] - 1) + fabs(first[1] + 1) + fabs(first[3] - 2), 0, 1e-14);
  assert_near(fabs(last[0] - 0.25) + fabs(last[1]) + fabs(last[3] - 0.125), 0, 1e-14);
  close_backend(&backend);
}

/* It runs first, while nothing has loaded LAPACK. */
static void the_device_starts_with_its_libraries(void **state) {
  (void)state;
  static const char *const OPTIONS[] = {"preconditioner=subset", "linear_solver=dense_schur",
                                        "linear_solver=sparse_schur",
                                        "explicit_schur_complement=true"};
  for (size_t i = 0; i < sizeof OPTIONS / sizeof *OPTIONS; i++) {
    sheaf_options *options = make_options("%s", OPTIONS[i]);
    sheaf_error error;
    if (sheaf_device_start(options, &error)) fail_msg("%s", error.message);
    if (!strcmp(sheaf_options_get(options, "backend"), "cpu"))
      assert_non_null(dlopen("liblapack.so.3", RTLD_LAZY | RTLD_NOLOAD));
    sheaf_options_free(options);
  }
}

int main(int argc, char **argv) {
  if (!use_backend(argc, argv)) return EXIT_SKIPPED;
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(the_device_starts_with_its_libraries),
      cmocka_unit_test(dense_solves_with_the_same_bits_on_any_threads),
      cmocka_unit_test(a_dense_matrix_too_large_is_refused_with_its_size),
      cmocka_unit_test(sparse_solves_after_a_failed_factorization),
      cmocka_unit_test(a_batch_reports_each_singular_matrix),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
