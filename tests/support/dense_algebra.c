#include "support/dense.h"
#include "support/testing.h"

#include <math.h>
#include <stdlib.h>

typedef struct Storage {
  struct Storage *next;
  double values[];
} Storage;
static Storage *all_storage;

Matrix zero_matrix(int64_t rows, int64_t columns) {
  Storage *storage = calloc(1, sizeof *storage + rows * columns * sizeof(double));
  if (!storage) abort();
  storage->next = all_storage;
  all_storage = storage;
  return (Matrix){rows, columns, storage->values};
}

void free_matrices(void) {
  while (all_storage) {
    Storage *next = all_storage->next;
    free(all_storage);
    all_storage = next;
  }
}

Matrix transposed(Matrix a) {
  const Matrix out = zero_matrix(a.columns, a.rows);
  for (int64_t i = 0; i < a.rows; i++)
    for (int64_t j = 0; j < a.columns; j++) ENTRY(out, j, i) = ENTRY(a, i, j);
  return out;
}

Matrix times(Matrix a, Matrix b) {
  assert_int_equal(a.columns, b.rows);
  const Matrix out = zero_matrix(a.rows, b.columns);
  for (int64_t i = 0; i < a.rows; i++)
    for (int64_t k = 0; k < a.columns; k++) {
      const double factor = ENTRY(a, i, k);
      if (factor == 0) continue;
      for (int64_t j = 0; j < b.columns; j++) ENTRY(out, i, j) += factor * ENTRY(b, k, j);
    }
  return out;
}

double dot(Matrix a, Matrix b) { return times(transposed(a), b).values[0]; }

Matrix plus(Matrix a, double factor, Matrix b) {
  assert_true(a.rows == b.rows && a.columns == b.columns);
  const Matrix out = zero_matrix(a.rows, a.columns);
  for (int64_t i = 0; i < a.rows * a.columns; i++)
    out.values[i] = a.values[i] + factor * b.values[i];
  return out;
}

Matrix diagonal_matrix(Matrix column) {
  const Matrix out = zero_matrix(column.rows, column.rows);
  for (int64_t i = 0; i < column.rows; i++) ENTRY(out, i, i) = column.values[i];
  return out;
}

Matrix identity_matrix(int64_t size) {
  const Matrix out = zero_matrix(size, size);
  for (int64_t i = 0; i < size; i++) ENTRY(out, i, i) = 1;
  return out;
}

/* Gauss-Jordan without pivoting, whose pivots are all positive just for a definite matrix. */
Matrix inverse(Matrix a) {
  const Matrix out = plus(a, 0, a);
  for (int64_t k = 0; k < a.rows; k++) {
    const double pivot = ENTRY(out, k, k);
    if (!(pivot > 0)) fail_msg("not positive definite: pivot %lld is %g", (long long)k, pivot);
    ENTRY(out, k, k) = 1;
    for (int64_t j = 0; j < a.rows; j++) ENTRY(out, k, j) /= pivot;
    for (int64_t i = 0; i < a.rows; i++) {
      const double factor = ENTRY(out, i, k);
      if (i == k || factor == 0) continue;
      ENTRY(out, i, k) = 0;
      for (int64_t j = 0; j < a.rows; j++) ENTRY(out, i, j) -= factor * ENTRY(out, k, j);
    }
  }
  return out;
}

Matrix block_diagonal_of(Matrix a, int width) {
  const Matrix out = zero_matrix(a.rows, a.columns);
  for (int64_t i = 0; i < a.rows; i++)
    for (int64_t j = 0; j < a.columns; j++)
      if (i / width == j / width) ENTRY(out, i, j) = ENTRY(a, i, j);
  return out;
}

double scaled_distance(Matrix a, Matrix b, Matrix weights) {
  double largest = 0;
  for (int64_t i = 0; i < a.rows; i++)
    for (int64_t j = 0; j < a.columns; j++) {
      const double weight = sqrt(fabs(ENTRY(weights, i, i) * ENTRY(weights, j, j)));
      const double distance = fabs(ENTRY(a, i, j) - ENTRY(b, i, j)) / (weight > 0 ? weight : 1);
      if (isnan(distance)) return distance;
      largest = fmax(largest, distance);
    }
  return largest;
}

double relative_distance(Matrix a, Matrix b) {
  double difference = 0;
  double size = 0;
  for (int64_t i = 0; i < a.rows * a.columns; i++) {
    difference += (a.values[i] - b.values[i]) * (a.values[i] - b.values[i]);
    size += b.values[i] * b.values[i];
  }
  return difference == 0 ? 0 : sqrt(difference / size);
}

Matrix downloaded(Backend *backend, const double *vector, int64_t size) {
  const Matrix out = zero_matrix(size, 1);
  backend_download(backend, out.values, vector, size * sizeof(double));
  if (backend_failed(backend)) fail_msg("%s", backend->failure.message);
  return out;
}

Matrix matrix_of(Backend *backend, int64_t size, void (*apply)(void *, const double *x, double *y),
                 void *owner) {
  const Matrix units = identity_matrix(size);
  double *x = backend_duplicate(backend, units.values, size * size, sizeof(double));
  double *y = backend_zeros(backend, size * size, sizeof(double));
  for (int64_t j = 0; j < size && !backend_failed(backend); j++)
    apply(owner, x + j * size, y + j * size);
  Matrix columns = downloaded(backend, y, size * size);
  columns.rows = columns.columns = size;
  backend_release(backend, x);
  backend_release(backend, y);
  return transposed(columns);
}
