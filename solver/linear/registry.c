/* The methods behind the options `linear_solver` and `jacobian`. */
#include "linear/system.h"

const LinearSolver *linear_solver_of(const Settings *settings) {
  static const LinearSolver *const SOLVERS[SOLVER_COUNT] = {
      [SOLVER_CGNR] = &cgnr_solver,
      [SOLVER_ITERATIVE_SCHUR] = &iterative_schur_solver,
      [SOLVER_DENSE_SCHUR] = &dense_schur_solver,
      [SOLVER_SPARSE_SCHUR] = &sparse_schur_solver,
      [SOLVER_POWER_SERIES] = &power_series_solver,
  };
  return SOLVERS[settings->linear_solver];
}

const JacobianKind *jacobian_kind_of(const Settings *settings) {
  static const JacobianKind *const KINDS[JACOBIAN_COUNT] = {
      [JACOBIAN_RECOMPUTE] = &recompute_jacobian,
      [JACOBIAN_BLOCKS] = &stored_jacobian,
      [JACOBIAN_CSR] = &stored_jacobian,
  };
  return KINDS[settings->jacobian];
}
