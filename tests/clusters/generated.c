/* Whole solves of generated scenes. */
#include "datasets/recipe.h"
#include "minimizer/solver.h"
#include "preconditioners/clustered/clustered.h"
#include "preconditioners/two_grid.h"
#include "support/scenes.h"
#include "support/testing.h"

static sheaf_problem *generated(const char *name) {
  sheaf_problem *problem = NULL;
  sheaf_error error;
  if (!recipe_make_named(name, &problem, &error)) fail_msg("%s", error.message);
  return problem;
}

static sheaf_summary solve(const char *name, const char *options, double target) {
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

static void two_grid_needs_a_fifth_of_the_iterations_on_a_street(void **state) {
  (void)state;
  const char *street = "generated:street,cameras=300,points=6000,seed=1";
  const double target =
      1.001 *
      solve(street, "preconditioner=two_grid precision=fp64 num_iterations=25", 0).final_cost;
  const sheaf_summary coarse = solve(street, "preconditioner=two_grid precision=fp32", target);
  const sheaf_summary plain = solve(street, "preconditioner=schur_jacobi precision=fp32", target);
  assert_int_equal(coarse.termination, SHEAF_TARGET_REACHED);
  assert_true(5 * coarse.linear_iterations <= plain.linear_iterations);
}

static void threads_do_not_change_the_bits(void **state) {
  (void)state;
  static const char *const OPTIONS[][2] = {
      {"preconditioner=two_grid num_iterations=3 num_threads=1",
       "preconditioner=two_grid num_iterations=3 num_threads=3"},
      {"preconditioner=cluster_tridiagonal num_iterations=3 num_threads=1",
       "preconditioner=cluster_tridiagonal num_iterations=3 num_threads=3"}};
  const char *aerial = "generated:aerial,cameras=100,points=2000,seed=1";
  for (int i = 0; i < 2; i++)
    assert_near(solve(aerial, OPTIONS[i][0], 0).final_cost,
                solve(aerial, OPTIONS[i][1], 0).final_cost, 0);
}

static const void *structure_of(sheaf_solver *solver) {
  System *system = &solver->engine.system;
  return preconditioner_of(system->settings)->structure(system);
}

/* On an orbit most views share points, so nothing but the limits keeps the factors small. */
static void a_dense_graph_keeps_the_factors_small(void **state) {
  (void)state;
  sheaf_problem *problem = generated("generated:orbit,cameras=1200,points=12000,seed=1");
  sheaf_solver *solver = make_solver(problem, "preconditioner=two_grid");
  const CoarseSpace *space = &((const TwoGrid *)structure_of(solver))->space;
  assert_in_range(space->factor.height, 1, 64);
  assert_true(space->sightings.pairs.cells <= 2 * sheaf_problem_arrays(problem)->observation_count);
  sheaf_solver_free(solver);
  solver = make_solver(problem, "preconditioner=cluster_jacobi");
  assert_in_range(((const Clustered *)structure_of(solver))->factor.height, 2, MOST_CLUSTER_VIEWS);
  sheaf_solver_free(solver);
  solver = make_solver(problem, "preconditioner=cluster_tridiagonal");
  assert_in_range(((const Clustered *)structure_of(solver))->factor.height, 2, MOST_PATH_DEPTH);
  sheaf_solver_free(solver);
  sheaf_problem_free(problem);
}

int main(int argc, char **argv) {
  if (!use_backend(argc, argv)) return EXIT_SKIPPED;
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(two_grid_needs_a_fifth_of_the_iterations_on_a_street),
      cmocka_unit_test(threads_do_not_change_the_bits),
      cmocka_unit_test(a_dense_graph_keeps_the_factors_small),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
