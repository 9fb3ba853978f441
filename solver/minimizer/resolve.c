#include "minimizer/resolve.h"

#include "backend/devices.h"
#include "linear/system.h"
#include "options/options.h"
#include "support/error.h"

#include <omp.h>
#include <string.h>

static bool has_principal_points(const sheaf_problem *problem) {
  for (int64_t camera = 0; camera < problem->arrays.camera_count; camera++)
    if (strchr(camera_model(problem->camera_models[camera])->roles, 'c')) return true;
  return false;
}

static int resolve_constant(const Settings *settings, const sheaf_problem *problem) {
  int constant = settings->constant & ~(CONSTANT_AUTO | CONSTANT_NONE);
  if (!(settings->constant & CONSTANT_NONE) && !settings->refine_principal_point &&
      has_principal_points(problem))
    constant |= CONSTANT_PRINCIPAL_POINT;
  return constant ? constant : CONSTANT_NONE;
}

static void resolve_method(Settings *settings) {
  const bool as_ceres = settings->preset == PRESET_CERES;
  if (settings->linear_solver == SOLVER_AUTO)
    settings->linear_solver = solver_takes(SOLVER_ITERATIVE_SCHUR, settings->preconditioner)
                                  ? SOLVER_ITERATIVE_SCHUR
                                  : SOLVER_CGNR;
  const bool is_cgnr = settings->linear_solver == SOLVER_CGNR;
  if (settings->preconditioner == PRECONDITIONER_AUTO &&
      (is_cgnr || settings->linear_solver == SOLVER_ITERATIVE_SCHUR))
    settings->preconditioner =
        preconditioner_named(is_cgnr || as_ceres ? "jacobi" : "schur_jacobi");
  if (settings->precision == PRECISION_AUTO)
    settings->precision = as_ceres ? PRECISION_FP64 : PRECISION_FP32;
  /* S is formed from the recomputed Jacobian, so a rounded copy beside it would only do harm. */
  const bool forms_s = settings->explicit_schur_complement ||
                       settings->linear_solver == SOLVER_DENSE_SCHUR ||
                       settings->linear_solver == SOLVER_SPARSE_SCHUR;
  if (settings->jacobian == JACOBIAN_AUTO)
    settings->jacobian =
        settings->precision == PRECISION_BF16 && !forms_s ? JACOBIAN_BLOCKS : JACOBIAN_RECOMPUTE;
}

sheaf_status resolve_settings(Settings *settings, const sheaf_problem *problem,
                              sheaf_error *error) {
  int device = NO_DEVICE;
  TRY(choose_device(settings, &device, error));
  settings->backend = device == NO_DEVICE ? BACKEND_CPU : BACKEND_CUDA;
  if (!settings->num_threads) settings->num_threads = omp_get_max_threads();
  settings->constant = resolve_constant(settings, problem);
  resolve_method(settings);
  if (!linear_solver_of(settings) || !jacobian_kind_of(settings))
    return fail(error, SHEAF_UNSUPPORTED, "this build lacks that linear solver or Jacobian");
  return SHEAF_OK;
}
