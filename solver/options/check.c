/* Which options go together. */
#include "options/options.h"
#include "options/spelling.h"
#include "support/error.h"

#include <string.h>

enum { FOR_SCHUR = 1 << SOLVER_ITERATIVE_SCHUR, FOR_CGNR = 1 << SOLVER_CGNR };

static const struct {
  const char *name;
  int solvers;
} PRECONDITIONERS[] = {
    {"auto", ~0},
#define PRECONDITIONER(name, solvers) {#name, solvers},
#include "preconditioners/preconditioners.def"
#undef PRECONDITIONER
};
enum { PRECONDITIONER_COUNT = sizeof PRECONDITIONERS / sizeof *PRECONDITIONERS };

int preconditioner_named(const char *name) {
  for (int i = 0; i < PRECONDITIONER_COUNT; i++)
    if (!strcmp(PRECONDITIONERS[i].name, name)) return i;
  return PRECONDITIONER_AUTO;
}

bool solver_takes(int linear_solver, int preconditioner) {
  return PRECONDITIONERS[preconditioner].solvers >> linear_solver & 1;
}

static sheaf_status refuse_pair(const sheaf_options *options, sheaf_error *error) {
  char schur[400] = "";
  char cgnr[400] = "";
  for (int i = 1; i < PRECONDITIONER_COUNT; i++) {
    const char *name = PRECONDITIONERS[i].name;
    if (solver_takes(SOLVER_ITERATIVE_SCHUR, i)) list_append(schur, sizeof schur, ", ", name);
    if (solver_takes(SOLVER_CGNR, i)) list_append(cgnr, sizeof cgnr, ", ", name);
  }
  return fail(error, SHEAF_BAD_OPTION,
              "linear_solver %s does not take preconditioner %s; valid pairs: iterative_schur with "
              "%s; cgnr with %s; the other solvers with auto",
              sheaf_options_get(options, "linear_solver"),
              sheaf_options_get(options, "preconditioner"), schur, cgnr);
}

sheaf_status sheaf_options_check(const sheaf_options *options, sheaf_error *error) {
  if (!options) return SHEAF_OK; /* the defaults, as for a solver */
  const Settings *settings = &options->settings;
  const int solver = settings->linear_solver;
  if (solver != SOLVER_AUTO && !solver_takes(solver, settings->preconditioner))
    return refuse_pair(options, error);
  if (settings->explicit_schur_complement &&
      ((solver != SOLVER_AUTO && solver != SOLVER_ITERATIVE_SCHUR) ||
       !solver_takes(SOLVER_ITERATIVE_SCHUR, settings->preconditioner)))
    return fail(error, SHEAF_BAD_OPTION,
                "explicit_schur_complement is valid only with linear_solver iterative_schur and "
                "its preconditioners");
  if (settings->refine_principal_point &&
      (settings->constant & (CONSTANT_INTRINSICS | CONSTANT_PRINCIPAL_POINT)))
    return fail(error, SHEAF_BAD_OPTION,
                "refine_principal_point contradicts constant = %s; valid with it: focal, "
                "distortion, poses, points",
                sheaf_options_get(options, "constant"));
  return SHEAF_OK;
}
