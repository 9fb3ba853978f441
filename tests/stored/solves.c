/* Whole solves with a stored Jacobian or with CGNR, and what storage in bf16 must keep. */
#include "support/dense.h"
#include "support/scenes.h"
#include "support/testing.h"

#include <stdio.h>

static const SceneRecipe SCENE = {
    .poses = 12, .points = 700, .cameras = 9, .noise = 1, .disturbance = 3, .outliers = 0.02};

static double final_cost(const char *method, const char *more) {
  char options[256];
  snprintf(options, sizeof options, "loss=huber %s", method);
  return final_cost_of(SCENE, options, more);
}

static void all_jacobians_take_the_same_steps(void **state) {
  (void)state;
  static const char *const METHODS[] = {"linear_solver=iterative_schur", "linear_solver=cgnr",
                                        "linear_solver=power_series", "preset=ceres"};
  for (size_t i = 0; i < sizeof METHODS / sizeof *METHODS; i++) {
    const double cost = final_cost(METHODS[i], "precision=fp64 num_iterations=4");
    assert_near(final_cost(METHODS[i], "precision=fp64 num_iterations=4 jacobian=blocks"), cost,
                1e-7 * cost);
    assert_near(final_cost(METHODS[i], "precision=fp64 num_iterations=4 jacobian=csr"), cost,
                1e-7 * cost);
  }
}

static void rounded_solves_reach_the_optimum_with_the_same_bits_each_time(void **state) {
  (void)state;
  static const char *const METHODS[] = {"jacobian=blocks precision=fp32",
                                        "jacobian=csr precision=fp32",
                                        "precision=bf16",
                                        "jacobian=csr precision=bf16",
                                        "linear_solver=cgnr precision=fp32",
                                        "preconditioner=subset precision=fp32",
                                        "linear_solver=cgnr precision=bf16"};
  const double best = final_cost("precision=fp64", "");
  for (size_t i = 0; i < sizeof METHODS / sizeof *METHODS; i++) {
    const double cost = final_cost(METHODS[i], "num_iterations=25 num_threads=1");
    assert_near(cost, best, 1e-3 * best);
    assert_near(final_cost(METHODS[i], "num_iterations=25 num_threads=3"), cost, 0);
  }
}

/* A C from the unrounded E would leave S with eigenvalues far below -1e-5 of its diagonal. */
static void a_jacobian_in_bf16_leaves_s_positive_definite(void **state) {
  (void)state;
  sheaf_problem *problem =
      make_scene((SceneRecipe){.poses = 6, .points = 40, .noise = 1, .disturbance = 1});
  sheaf_solver *solver = make_solver(problem, "precision=bf16");
  assert_string_equal(sheaf_options_get(&solver->options, "jacobian"), "blocks");
  System *system = linearize_solver(solver, 1e-5, true);
  for (int rejected = 0; rejected < 2; rejected++) {
    const Matrix S = matrix_of(system->backend, system->size, system->product, system->jacobian);
    inverse(plus(S, 1, diagonal_matrix(downloaded(system->backend, system->damping, S.rows))));
    engine_try_step(&solver->engine, 1e-5, false);
    engine_evaluate(&solver->engine);
    system->moved = false;
    system_linearize(system, true);
  }
  sheaf_solver_free(solver);
  sheaf_problem_free(problem);
  free_matrices();
}

int main(int argc, char **argv) {
  if (!use_backend(argc, argv)) return EXIT_SKIPPED;
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(all_jacobians_take_the_same_steps),
      cmocka_unit_test(rounded_solves_reach_the_optimum_with_the_same_bits_each_time),
      cmocka_unit_test(a_jacobian_in_bf16_leaves_s_positive_definite),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
