/* The handle of a solver. */
#pragma once

#include "minimizer/engine.h"
#include "options/options.h"

struct sheaf_solver {
  sheaf_problem *problem;
  sheaf_options options; /* as used */
  Engine engine;
  Phases phases;
  uint64_t revision; /* of the problem's parameters that the engine has */
  bool is_in_step;   /* with that revision */
  sheaf_callback callback;
  void *user;
  sheaf_summary summary;
  sheaf_iteration *iterations;
  size_t iteration_room;
};

/* sheaf_solver_create, for `ranks` or NULL. It takes them over even if it fails. */
sheaf_status solver_create(sheaf_problem *problem, const sheaf_options *options, Ranks *ranks,
                           sheaf_solver **solver, sheaf_error *error);

/* Levenberg-Marquardt, from the engine's parameters. Fills the summary, and leaves the best
 * parameters in the problem. `began` is when the solve's clock started. */
sheaf_status minimize(sheaf_solver *solver, double began, sheaf_error *error);

/* Writes the parameters to the problem and sets the engine up anew, in fp64. */
void solver_promote(sheaf_solver *solver, bool has_moved);
