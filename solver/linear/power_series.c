/* The power series as the solver. It ends by the same test as CG. */
#include "linear/series.h"
#include "preconditioners/jacobi.h"

static void *create(System *system) {
  Series *series = backend_host(system->backend, 1, sizeof *series);
  if (!series) return NULL;
  *series = series_create(system);
  series->stopping = stopping_create(system);
  return series;
}

static void iteration(void *series, System *system, int32_t number) {
  (void)number;
  series_next_term(series, system, false);
  add_and_judge_term(system->backend, system->size, series);
}

static void solve(void *self, System *system) {
  Series *series = self;
  system_linearize(system, true);
  phase_enter(system->phases, PHASE_PRECONDITIONER, 0);
  if (system->moved) jacobi_preconditioner.values(series->jacobi, system);
  jacobi_preconditioner.damping(series->jacobi, system);
  phase_enter(system->phases, PHASE_LINEAR_SOLVER, 0);
  series_start(series, system, system->sums.rhs, system->step);
  series->stopping.eta = system->eta;
  iterate(system, &series->stopping, iteration, series);
  system->kind->eliminate(system->jacobian, system->step);
}

const LinearSolver power_series_solver = {create, solve};
