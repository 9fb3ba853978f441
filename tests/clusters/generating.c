#include "generating.h"

#include "datasets/recipe.h"
#include "support/scenes.h"
#include "support/testing.h"

sheaf_problem *generated(const char *name) {
  sheaf_problem *problem = NULL;
  sheaf_error error;
  if (!recipe_make_named(name, &problem, &error)) fail_msg("%s", error.message);
  return problem;
}

sheaf_summary solve_generated(const char *name, const char *options, double target) {
  sheaf_problem *problem = generated(name);
  sheaf_solver *solver = make_solver(problem, "%s target_cost=%.17g", options, target);
  const sheaf_summary summary = *solve_checked(solver);
  print_message("%s: cost %.8g after %zu steps and %lld CG iterations; %.2f + %.2f ms\n", options,
                summary.final_cost, summary.iteration_count - 1,
                (long long)summary.linear_iterations, 1e3 * summary.setup_seconds,
                1e3 * summary.solve_seconds);
  sheaf_solver_free(solver);
  sheaf_problem_free(problem);
  return summary;
}
