/* The order of the views follows the cameras' places, and no result follows it. */
#include "scene/pose_order.h"
#include "minimizer/solver.h"
#include "support/scenes.h"
#include "support/testing.h"

#include <string.h>

enum { SIDE = 40, POSES = SIDE * SIDE, SHUFFLING_STEP = 977 };

/* Unturned cameras on a grid of unit cells, listed row by row in strides of `step`. */
static void stand_on_grid(double poses[][6], int step) {
  for (int pose = 0; pose < POSES; pose++) {
    const int cell = pose * step % POSES, row = cell / SIDE;
    poses[pose][3] = cell % SIDE;
    poses[pose][4] = row;
  }
}

static void find_order(double poses[][6], int32_t order[POSES]) {
  Backend backend;
  backend_open(&backend, -1, 0, 1);
  const int32_t *found =
      order_poses(&backend, &(sheaf_arrays){.pose_count = POSES, .poses = poses[0]});
  assert_non_null(found);
  int uses[POSES] = {0};
  for (int i = 0; i < POSES; i++) assert_int_equal(uses[order[i] = found[i]]++, 0);
  backend_close(&backend);
}

static int count_near_neighbours(double poses[][6]) {
  int32_t order[POSES];
  find_order(poses, order);
  int near = 0;
  for (int i = 1; i < POSES; i++) {
    const double *one = poses[order[i - 1]], *other = poses[order[i]];
    near += hypot(one[3] - other[3], one[4] - other[4]) < 3;
  }
  return near;
}

static void a_path_keeps_its_order(void **state) {
  (void)state;
  static double poses[POSES][6];
  int32_t order[POSES];
  stand_on_grid(poses, 1);
  find_order(poses, order);
  for (int i = 0; i < POSES; i++) assert_int_equal(order[i], i);
}

static void shuffled_poses_find_their_neighbours(void **state) {
  (void)state;
  static double poses[POSES][6];
  stand_on_grid(poses, SHUFFLING_STEP);
  assert_true(count_near_neighbours(poses) > 0.8 * POSES);
  /* Far and overflowing ones, and many in one spot, leave the rest in order. */
  for (int i = 0; i < 20; i++) poses[70L * i][3] = pow(-1e15, i);
  poses[1][0] = poses[1][5] = 1e308;
  for (int i = 2; i < 50; i++) poses[i][3] = poses[i][4] = 0.1;
  assert_true(count_near_neighbours(poses) > 0.8 * POSES);
}

/* The same scene with its poses and their observations listed backwards. */
static sheaf_problem *reversed(const sheaf_problem *start) {
  sheaf_problem *problem = copy_problem(start);
  const int32_t last = (int32_t)start->arrays.pose_count - 1;
  for (int64_t pose = 0; pose <= last; pose++) {
    memcpy(problem->poses + 6 * pose, start->poses + 6 * (last - pose), sizeof(double[6]));
    problem->pose_cameras[pose] = start->pose_cameras[last - pose];
  }
  for (int64_t i = 0; i < start->arrays.observation_count; i++)
    problem->observation_poses[i] = last - start->observation_poses[i];
  return problem;
}

static double cost_with_held_pose(sheaf_problem *problem, int64_t held) {
  double before[6];
  memcpy(before, problem->poses + 6 * held, sizeof before);
  assert_int_equal(sheaf_problem_set_constant(problem, SHEAF_POSE, held, true, NULL), SHEAF_OK);
  sheaf_solver *solver = make_solver(problem, "precision=fp64 num_iterations=2");
  assert_true(solver->engine.scene.view_poses[0] > 0 || solver->engine.scene.view_poses[1] > 3);
  const sheaf_summary summary = *solve_checked(solver);
  assert_true(summary.final_cost < 0.5 * summary.initial_cost);
  assert_near(plain_cost_of(problem) / summary.final_cost, 1, 1e-10);
  assert_memory_equal(problem->poses + 6 * held, before, sizeof before);
  sheaf_solver_free(solver);
  sheaf_problem_free(problem);
  return summary.final_cost;
}

static void reordered_poses_return_to_their_places(void **state) {
  (void)state;
  enum { COUNT = FEWEST_REORDERED_POSES + 44, HELD = 17 };
  for (int cameras = 0; cameras <= 3; cameras += 3) {
    sheaf_problem *problem = make_scene((SceneRecipe){.poses = COUNT,
                                                      .cameras = cameras,
                                                      .points = 2000,
                                                      .longest = 10,
                                                      .noise = 1,
                                                      .disturbance = 5});
    const double expected = cost_with_held_pose(reversed(problem), COUNT - 1 - HELD);
    assert_near(cost_with_held_pose(problem, HELD) / expected, 1, 1e-7);
  }
}

int main(int argc, char **argv) {
  if (!use_backend(argc, argv)) return EXIT_SKIPPED;
  const struct CMUnitTest tests[] = {cmocka_unit_test(a_path_keeps_its_order),
                                     cmocka_unit_test(shuffled_poses_find_their_neighbours),
                                     cmocka_unit_test(reordered_poses_return_to_their_places)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
