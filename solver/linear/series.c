#include "linear/series.h"

#include "preconditioners/jacobi.h"

Series series_create(System *system) {
  Backend *backend = system->backend;
  Series series = {.jacobi = jacobi_preconditioner.structure(system), .damping = system->damping};
  series.residual = backend_zeros(backend, system->size, sizeof(double));
  series.term = backend_zeros(backend, system->size, sizeof(double));
  series.product = backend_zeros(backend, system->size, sizeof(double));
  return series;
}

void series_start(Series *series, System *system, const double *b, double *sum) {
  series->sum = sum;
  series->b = b;
  start_series(system->backend, system->size, series);
}

void series_next_term(Series *series, System *system, bool is_last) {
  jacobi_preconditioner.apply(series->jacobi, system, series->residual, series->term);
  if (!is_last) system->product(system->product_owner, series->term, series->product);
}
