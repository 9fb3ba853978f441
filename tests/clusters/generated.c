/* Whole solves of generated scenes. */
#include "generating.h"
#include "minimizer/solver.h"
#include "preconditioners/clustered/clustered.h"
#include "preconditioners/two_grid.h"
#include "support/scenes.h"
#include "support/testing.h"

static void threads_do_not_change_the_bits(void **state) {
  (void)state;
  static const char *const OPTIONS[][2] = {
      {"preconditioner=two_grid num_iterations=3 num_threads=1",
       "preconditioner=two_grid num_iterations=3 num_threads=3"},
      {"preconditioner=cluster_tridiagonal num_iterations=3 num_threads=1",
       "preconditioner=cluster_tridiagonal num_iterations=3 num_threads=3"}};
  const char *aerial = "generated:aerial,cameras=100,points=2000,seed=1";
  for (int i = 0; i < 2; i++)
    assert_near(solve_generated(aerial, OPTIONS[i][0], 0).final_cost,
                solve_generated(aerial, OPTIONS[i][1], 0).final_cost, 0);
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
      cmocka_unit_test(threads_do_not_change_the_bits),
      cmocka_unit_test(a_dense_graph_keeps_the_factors_small),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
