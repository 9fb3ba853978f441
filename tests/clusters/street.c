/* What two_grid is for: a long chain. */
#include "generating.h"
#include "linear/cg.h"
#include "minimizer/solver.h"
#include "preconditioners/two_grid.h"
#include "support/scenes.h"
#include "support/testing.h"

static void two_grid_needs_a_fifth_of_the_iterations_on_a_street(void **state) {
  (void)state;
  const char *street = "generated:street,cameras=300,points=6000,seed=1";
  const double target =
      1.001 * solve_generated(street, "preconditioner=two_grid precision=fp64 num_iterations=25", 0)
                  .final_cost;
  const sheaf_summary coarse =
      solve_generated(street, "preconditioner=two_grid precision=fp32", target);
  const sheaf_summary plain =
      solve_generated(street, "preconditioner=schur_jacobi precision=fp32", target);
  assert_int_equal(coarse.termination, SHEAF_TARGET_REACHED);
  assert_true(5 * coarse.linear_iterations <= plain.linear_iterations);
}

static double coarse_lambda(const sheaf_solver *solver) {
  return ((const TwoGrid *)((const Cg *)solver->engine.method_state)->preconditioner_state)->lambda;
}

/* Whether the coarse factor is of this step's damping afterwards. */
static bool renews(sheaf_solver *solver, double lambda, int32_t iterations_before, bool moved) {
  Engine *engine = &solver->engine;
  engine->system.iterations_before = iterations_before;
  engine_evaluate(engine);
  assert_true(engine_try_step(engine, lambda, moved).decrease > 0);
  return coarse_lambda(solver) == lambda;
}

static void the_coarse_factor_serves_until_it_is_worn(void **state) {
  (void)state;
  sheaf_problem *problem = generated("generated:street,cameras=60,points=900,seed=1");
  sheaf_solver *solver = make_solver(
      problem, "preconditioner=two_grid num_iterations=2 initial_trust_region_radius=1024");
  const sheaf_summary *summary = solve_checked(solver);
  assert_int_equal(summary->accepted_steps, 2);
  assert_true(summary->iterations[1].radius > 1024 && coarse_lambda(solver) == 1.0 / 1024);
  assert_true(renews(solver, 1e-2, 0, true));
  assert_false(renews(solver, 1e-3, 20, true));
  assert_false(renews(solver, 1e-4, 11, true));
  assert_true(renews(solver, 2e-4, 1, true));  /* by iterations */
  assert_true(renews(solver, 4e-4, 1, false)); /* by a rejected step */
  assert_true(renews(solver, 1e-6, 1, true));  /* by the damping, both ways */
  assert_true(renews(solver, 1e-3, 1, true));
  assert_true(renews(solver, 2e-3, 0, true)); /* by a new solve */
  sheaf_solver_free(solver);
  sheaf_problem_free(problem);
}

int main(int argc, char **argv) {
  if (!use_backend(argc, argv)) return EXIT_SKIPPED;
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(two_grid_needs_a_fifth_of_the_iterations_on_a_street),
      cmocka_unit_test(the_coarse_factor_serves_until_it_is_worn)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
