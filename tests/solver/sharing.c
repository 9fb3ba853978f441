/* Lenses that many poses share. */
#include "support/scenes.h"
#include "support/testing.h"

/* More shared lenses than a GPU's fused loop keeps in shared memory, and sizes that differ. */
static void many_shared_lenses_take_the_steps_of_a_stored_jacobian(void **state) {
  (void)state;
  static const int MODELS[] = {SHEAF_CAMERA_SIMPLE_RADIAL, SHEAF_CAMERA_OPENCV,
                               SHEAF_CAMERA_OPENCV_FISHEYE, MIXED_MODELS};
  static const char *const WAYS[] = {"backend=cpu jacobian=blocks precision=fp64", "precision=fp64",
                                     "precision=fp32"};
  for (size_t i = 0; i < sizeof MODELS / sizeof *MODELS; i++) {
    double costs[3];
    for (int way = 0; way < 3; way++) {
      sheaf_problem *problem = make_scene((SceneRecipe){.poses = 45,
                                                        .points = 150,
                                                        .cameras = 7,
                                                        .model = MODELS[i],
                                                        .noise = 1,
                                                        .disturbance = 5});
      sheaf_solver *solver = make_solver(
          problem, "%s num_iterations=1 eta=0 max_linear_solver_iterations=6 point_iterations=0",
          WAYS[way]);
      const sheaf_summary *summary = solve_checked(solver);
      assert_int_equal(summary->accepted_steps, 1);
      costs[way] = summary->final_cost;
      sheaf_solver_free(solver);
      sheaf_problem_free(problem);
    }
    assert_near(costs[1] / costs[0], 1, 1e-8);
    assert_near(costs[2] / costs[0], 1, 1e-3);
  }
}

int main(int argc, char **argv) {
  if (!use_backend(argc, argv)) return EXIT_SKIPPED;
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(many_shared_lenses_take_the_steps_of_a_stored_jacobian),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
