#include "minimizer/resolve.h"

#include "backend/devices.h"
#include "layout/chain.h"
#include "linear/system.h"
#include "options/options.h"
#include "support/error.h"

#include <math.h>
#include <omp.h>

enum { FEW_VIEWS = 8, LEAST_CHAIN_VIEWS = 150, WIDTH_A_HOP = 5 };

static int resolve_constant(const Settings *settings, const sheaf_problem *problem) {
  int constant = settings->constant & ~(CONSTANT_AUTO | CONSTANT_NONE);
  if (!(settings->constant & CONSTANT_NONE) && !settings->refine_principal_point &&
      problem_has_principal_points(problem))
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
      (is_cgnr || (as_ceres && settings->linear_solver == SOLVER_ITERATIVE_SCHUR)))
    settings->preconditioner = preconditioner_named("jacobi");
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

/* A few views barely determine their intrinsics. The cost then falls along a flat valley that
 * neither floats nor a loose linear solve can see, and the solve would end early. */
static void tighten_for_few_views(sheaf_options *options, const sheaf_problem *problem) {
  Settings *settings = &options->settings;
  if (problem->arrays.pose_count > FEW_VIEWS || settings->preset == PRESET_CERES) return;
  if (settings->precision == PRECISION_AUTO) settings->precision = PRECISION_FP64;
  if (settings->precision != PRECISION_BF16 && !sheaf_options_given(options, "eta"))
    settings->eta = 1e-3;
}

/* CGNR's stopping test also counts what the points gain, so the same eta stops it sooner. And
 * fitting points to cameras that are so far from their own step can trap them in a local minimum.
 */
static void take_care_with_cgnr(sheaf_options *options) {
  Settings *settings = &options->settings;
  if (settings->linear_solver != SOLVER_CGNR) return;
  if (!sheaf_options_given(options, "eta")) settings->eta = fmin(settings->eta, 0.1);
  if (!sheaf_options_given(options, "point_iterations")) settings->point_iterations = 0;
}

/* A robust loss takes its many steps to settle the weights, however well each is solved. */
static void keep_tolerance_constant(sheaf_options *options, const sheaf_problem *problem) {
  Settings *settings = &options->settings;
  if (settings->forcing == FORCING_AUTO &&
      (sheaf_options_given(options, "eta") || settings->preset == PRESET_CERES ||
       settings->precision == PRECISION_BF16 || settings->loss != LOSS_TRIVIAL ||
       problem->arrays.pose_count <= FEW_VIEWS))
    settings->forcing = FORCING_CONSTANT;
}

/* Block Jacobi passes a correction on by one hop an iteration, and a chain bends the more easily
 * the narrower it is. Its width is about its views over its hops. */
static bool needs_coarse_grid(const Settings *settings, Backend *backend, const Layout *layout) {
  if (settings->constant & (CONSTANT_POINTS | CONSTANT_POSES)) return false; /* nothing can bend */
  if (layout->views < LEAST_CHAIN_VIEWS) return false;
  const int32_t hops = (int32_t)ceil(sqrt((double)layout->views / WIDTH_A_HOP));
  return has_chain(backend, layout, hops);
}

void resolve_preconditioner(Settings *settings, Backend *backend, const Layout *layout) {
  if (settings->preconditioner == PRECONDITIONER_AUTO &&
      settings->linear_solver == SOLVER_ITERATIVE_SCHUR)
    settings->preconditioner = preconditioner_named(
        needs_coarse_grid(settings, backend, layout) ? "two_grid" : "schur_jacobi");
  /* The adaptive rule weighs a step against iterations as cheap as block Jacobi's. */
  if (settings->forcing == FORCING_AUTO)
    settings->forcing = settings->linear_solver == SOLVER_ITERATIVE_SCHUR &&
                                settings->preconditioner == preconditioner_named("schur_jacobi")
                            ? FORCING_ADAPTIVE
                            : FORCING_CONSTANT;
}

sheaf_status resolve_options(sheaf_options *options, const sheaf_problem *problem,
                             sheaf_error *error) {
  Settings *settings = &options->settings;
  int device = NO_DEVICE;
  TRY(choose_device(settings, &device, error));
  settings->backend = device == NO_DEVICE ? BACKEND_CPU : BACKEND_CUDA;
  if (!settings->num_threads) settings->num_threads = omp_get_max_threads();
  settings->constant = resolve_constant(settings, problem);
  tighten_for_few_views(options, problem);
  resolve_method(settings);
  take_care_with_cgnr(options);
  keep_tolerance_constant(options, problem);
  if (!linear_solver_of(settings) || !jacobian_kind_of(settings))
    return fail(error, SHEAF_UNSUPPORTED, "this build lacks that linear solver or Jacobian");
  return SHEAF_OK;
}
