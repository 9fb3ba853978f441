/* Points that almost touch a camera, whose rounding in fp32 can make S indefinite. */
#include "model/rotation.h"
#include "problem/problem.h"
#include "support/scenes.h"
#include "support/testing.h"

enum { SEEDS = 24, POSES = 20, NEAR_POINTS = 4, TRACK = 3 };

static double slope_from_axis(const sheaf_problem *problem, int64_t pose, const double *point) {
  double rotation[4];
  double P[3];
  quaternion_of(problem->poses + 6 * pose, rotation);
  rotate_vector(rotation, point, P);
  for (int j = 0; j < 3; j++) P[j] += problem->poses[6 * pose + 3 + j];
  return hypot(P[0], P[1]) / fabs(P[2]);
}

/* Puts a point just before the pose of its own number, at 1/750 of the usual depth. Its other views
 * are those with the best sight of it. */
static void bring_near(sheaf_problem *problem, int32_t point) {
  place_point(problem, point, point, (double[]){0.003, -0.002, -0.008});
  const double *position = problem->points + 3L * point;
  double slopes[POSES];
  for (int pose = 0; pose < POSES; pose++)
    slopes[pose] = pose == point ? 0 : slope_from_axis(problem, pose, position);
  for (int rank = 0; rank < TRACK; rank++) {
    int32_t best = 0;
    for (int32_t pose = 1; pose < POSES; pose++)
      if (slopes[pose] < slopes[best]) best = pose;
    problem->observation_poses[TRACK * point + rank] = best;
    slopes[best] = INFINITY;
  }
}

static sheaf_problem *scene_with_near_points(uint64_t seed) {
  sheaf_problem *problem =
      make_scene((SceneRecipe){.poses = POSES, .points = 1500, .longest = TRACK, .seed = seed});
  for (int32_t point = 0; point < NEAR_POINTS; point++) bring_near(problem, point);
  observe_anew(problem, 0.3, &seed);
  return problem;
}

static int count_breakdowns(const sheaf_summary *summary) {
  int count = 0;
  for (size_t i = 0; i < summary->iteration_count; i++)
    count += summary->iterations[i].breakdown != NULL;
  return count;
}

static void floats_converge_as_doubles_do(void **state) {
  (void)state;
  int breakdowns = 0;
  for (uint64_t seed = 0; seed < SEEDS; seed++) {
    sheaf_problem *problem = scene_with_near_points(seed);
    sheaf_problem *copy = copy_problem(problem);
    sheaf_solver *rounded = make_solver(problem, "precision=fp32");
    sheaf_solver *exact = make_solver(copy, "precision=fp64");
    const sheaf_summary *summary = solve_checked(rounded);
    assert_near(summary->final_cost / solve_checked(exact)->final_cost, 1, 1e-3);
    breakdowns += count_breakdowns(summary);
    sheaf_solver_free(rounded), sheaf_solver_free(exact);
    sheaf_problem_free(problem), sheaf_problem_free(copy);
  }
  /* A few remain. Points that are not stiffened cause about 40. */
  assert_in_range(breakdowns, 0, SEEDS / 2);
}

static void a_second_solve_repeats_the_first(void **state) {
  (void)state;
  sheaf_problem *problem = scene_with_near_points(1);
  sheaf_problem *start = copy_problem(problem);
  sheaf_solver *solver = make_solver(problem, "precision=fp32");
  const double first = solve_checked(solver)->final_cost;
  const sheaf_arrays *arrays = &start->arrays;
  assert_int_equal(sheaf_problem_set_parameters(problem, arrays->poses, arrays->intrinsics,
                                                arrays->points, NULL),
                   SHEAF_OK);
  assert_near(solve_checked(solver)->final_cost, first, 0);
  sheaf_solver_free(solver);
  sheaf_problem_free(problem), sheaf_problem_free(start);
}

int main(int argc, char **argv) {
  if (!use_backend(argc, argv)) return EXIT_SKIPPED;
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(floats_converge_as_doubles_do),
      cmocka_unit_test(a_second_solve_repeats_the_first),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
