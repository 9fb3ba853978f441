/* M^-1 = the power series of S^-1, up to the power max_num_spse_iterations. The eigenvalues of
 * B^-1 S lie in (0, 2), so every truncation is positive definite. */
#include "linear/series.h"
#include "preconditioners/jacobi.h"

static void *structure(System *system) {
  Series *series = backend_host(system->backend, 1, sizeof *series);
  if (series) *series = series_create(system);
  return series;
}

static void values(void *series, System *system) {
  jacobi_preconditioner.values(((Series *)series)->jacobi, system);
}

static void damping(void *series, System *system) {
  jacobi_preconditioner.damping(((Series *)series)->jacobi, system);
}

static void apply(void *series, System *system, const double *r, double *z) {
  series_start(series, system, r, z);
  for (int power = 0; power < system->settings->max_num_spse_iterations; power++) {
    series_next_term(series, system, false);
    add_term(system->backend, system->size, series);
  }
  series_next_term(series, system, true);
  add_last_term(system->backend, system->size, series);
}

const Preconditioner schur_power_series_expansion_preconditioner = {structure, values, damping,
                                                                    apply, NULL};
