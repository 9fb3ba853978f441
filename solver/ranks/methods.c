#include "ranks/methods.h"

#include "support/error.h"

#include <sheaf/ranks.h>

static bool is_summable(int preconditioner) {
  static const char *const NAMES[] = {"auto", "identity", "jacobi", "schur_jacobi",
                                      "schur_power_series_expansion"};
  for (size_t i = 0; i < sizeof NAMES / sizeof *NAMES; i++)
    if (preconditioner == preconditioner_named(NAMES[i])) return true;
  return false;
}

/* The name of an option whose value does not run across ranks, or NULL. */
static const char *obstacle_in(const Settings *settings) {
  const int solver = settings->linear_solver;
  if (solver != SOLVER_AUTO && solver != SOLVER_ITERATIVE_SCHUR && solver != SOLVER_POWER_SERIES)
    return "linear_solver";
  if (!is_summable(settings->preconditioner)) return "preconditioner";
  if (settings->explicit_schur_complement) return "explicit_schur_complement";
  if (settings->jacobian != JACOBIAN_AUTO && settings->jacobian != JACOBIAN_RECOMPUTE)
    return "jacobian";
  return NULL;
}

sheaf_status sheaf_ranks_check_options(const sheaf_options *options, sheaf_error *error) {
  TRY(sheaf_options_check(options, error));
  const char *name = options ? obstacle_in(&options->settings) : NULL;
  if (!name) return SHEAF_OK;
  return fail(error, SHEAF_UNSUPPORTED,
              "%s %s does not run across ranks; these do, with jacobian recompute: linear_solver "
              "iterative_schur with preconditioner identity, jacobi, schur_jacobi or "
              "schur_power_series_expansion, and linear_solver power_series",
              name, sheaf_options_get(options, name));
}

sheaf_status choose_rank_methods(sheaf_options *options, sheaf_error *error) {
  TRY(sheaf_ranks_check_options(options, error));
  Settings *settings = &options->settings;
  settings->jacobian = JACOBIAN_RECOMPUTE;
  if (settings->linear_solver == SOLVER_POWER_SERIES) return SHEAF_OK;
  settings->linear_solver = SOLVER_ITERATIVE_SCHUR;
  if (settings->preconditioner == PRECONDITIONER_AUTO)
    settings->preconditioner =
        preconditioner_named(settings->preset == PRESET_CERES ? "jacobi" : "schur_jacobi");
  return SHEAF_OK;
}
