/* Degenerate scenes, in every precision. */
#include "support/scenes.h"
#include "model/rotation.h"
#include "problem/problem.h"
#include "support/testing.h"

#include <string.h>

typedef struct Oddity {
  const char *name;
  SceneRecipe recipe;
  void (*change)(sheaf_problem *); /* of the true scene, whose pixels are then made anew */
  bool has_clear_optimum;
} Oddity;

static void set_rotations(sheaf_problem *problem, double angle) {
  for (int64_t i = 0; i < problem->arrays.pose_count; i++) {
    double *pose = problem->poses + 6 * i;
    pose[0] = pose[1] = 0;
    pose[2] = angle;
    pose[3] *= 5, pose[4] *= 5;
  }
}
static void zero_rotations(sheaf_problem *problem) { set_rotations(problem, 0); }
static void tiny_rotations(sheaf_problem *problem) { set_rotations(problem, 1e-170); }
static void half_turns(sheaf_problem *problem) { set_rotations(problem, M_PI); }

static void look_away(sheaf_problem *problem) { problem->poses[5] *= -1; }

static void share_one_centre(sheaf_problem *problem) {
  for (int64_t i = 0; i < problem->arrays.pose_count; i++)
    for (int j = 0; j < 6; j++) problem->poses[6 * i + j] *= j < 3 ? 0.1 : 0;
  for (int64_t i = 0; i < problem->arrays.point_count; i++) problem->points[3 * i + 2] -= 6;
}

/* Moves poses and points from those indices on. */
static void shift(sheaf_problem *problem, int64_t first_pose, int64_t first_point) {
  const double offset[3] = {4.1e6, -6e5, 4.8e6};
  for (int64_t i = first_pose; i < problem->arrays.pose_count; i++) {
    double q[4];
    double turned[3];
    quaternion_of(problem->poses + 6 * i, q);
    rotate_vector(q, offset, turned);
    for (int j = 0; j < 3; j++) problem->poses[6 * i + 3 + j] -= turned[j];
  }
  for (int64_t i = 3 * first_point; i < 3 * problem->arrays.point_count; i++)
    problem->points[i] += offset[i % 3];
}

static void geo_reference(sheaf_problem *problem) { shift(problem, 0, 0); }

/* Each track has all poses, so folding those onto one half repeats observations too. */
static void split_far_apart(sheaf_problem *problem) {
  const int32_t poses = (int32_t)problem->arrays.pose_count / 2;
  const int64_t points = problem->arrays.point_count / 2;
  for (int64_t i = 0; i < problem->arrays.observation_count; i++)
    problem->observation_poses[i] = problem->observation_poses[i] % poses +
                                    (problem->observation_points[i] < points ? 0 : poses);
  shift(problem, poses, points);
}

static void place_first_point(sheaf_problem *problem, double aside) {
  place_point(problem, 0, problem->observation_poses[0], (double[]){aside, 0, -1e-9});
}

static void touch_a_camera(sheaf_problem *problem) {
  for (int64_t i = 0; i < problem->arrays.pose_count; i++)
    if (i != problem->observation_poses[0]) problem->poses[6 * i + 5] -= 12;
  place_first_point(problem, 2e-10);
}

static void hide_the_first_of_each(sheaf_problem *problem) {
  for (int64_t i = 0; i < problem->arrays.observation_count; i++) {
    problem->observation_poses[i] += !problem->observation_poses[i];
    problem->observation_points[i] += !problem->observation_points[i];
  }
}

static const Oddity ODDITIES[] = {
    {"zero rotations", {.poses = 6, .points = 50}, zero_rotations, true},
    {"tiny rotations", {.poses = 6, .points = 50}, tiny_rotations, true},
    {"half turns", {.poses = 6, .points = 50}, half_turns, true},
    {"points behind a camera", {.poses = 6, .points = 50}, look_away, true},
    {"points seen once", {.poses = 5, .points = 97, .shortest = 1}, NULL, true},
    {"unseen parts", {.poses = 7, .points = 61}, hide_the_first_of_each, true},
    {"pure rotation", {.poses = 5, .points = 40}, share_one_centre, true},
    {"geo-referenced", {.poses = 6, .points = 50}, geo_reference, true},
    {"two far parts", {.poses = 8, .points = 80, .shortest = 8}, split_far_apart, true},
    {"a depth of 1e-9", {.poses = 6, .points = 50}, touch_a_camera, false},
    {"tracks of every length", {.poses = 131, .points = 33, .shortest = 2}, NULL, true},
    {"10,000 cameras", {.poses = 10000, .points = 7, .cameras = 1, .shortest = 10000}, NULL, true},
    {"one observation", {.poses = 1, .points = 1}, NULL, false},
    {"no points", {.poses = 2}, NULL, false},
    {"no cameras", {.points = 2}, NULL, false},
    {"nothing", {0}, NULL, false},
};

/* Returns the cost of the true scene, which no optimum exceeds. */
static double observe_and_disturb(sheaf_problem *problem, uint64_t seed) {
  observe_anew(problem, 0.3, &seed);
  const double cost = plain_cost_of(problem);
  for (int64_t i = 3; i < 3 * problem->arrays.point_count; i++)
    problem->points[i] += 0.03 * test_normal(&seed);
  return cost;
}

static void solve_oddity(const Oddity *oddity, const char *options) {
  sheaf_problem *problem = make_scene(oddity->recipe);
  if (oddity->change) oddity->change(problem);
  const double true_cost = observe_and_disturb(problem, 5);
  sheaf_problem *original = copy_problem(problem);
  sheaf_solver *solver =
      make_solver(problem, "num_iterations=%d %s", oddity->recipe.poses > 1000 ? 4 : 30, options);
  const sheaf_summary *summary = solve_checked(solver);
  if (oddity->has_clear_optimum && !(summary->final_cost < true_cost))
    fail_msg("%s, %s: cost %g, but the true scene has %g", oddity->name, options,
             summary->final_cost, true_cost);
  assert_near(plain_cost_of(problem), summary->final_cost, 1e-4 * summary->final_cost + 1e-9);
  if (oddity->change == hide_the_first_of_each) {
    assert_memory_equal(problem->poses, original->poses, sizeof(double[6]));
    assert_memory_equal(problem->intrinsics, original->intrinsics, sizeof(double[3]));
    assert_memory_equal(problem->points, original->points, sizeof(double[3]));
  }
  sheaf_solver_free(solver);
  sheaf_problem_free(problem), sheaf_problem_free(original);
}

static void odd_scenes_solve(void **state) {
  for (size_t i = 0; i < sizeof ODDITIES / sizeof *ODDITIES; i++)
    solve_oddity(&ODDITIES[i], *state);
}

static void check_far_cameras(const char *options) {
  double costs[3];
  for (int far = 0; far < 3; far++) {
    sheaf_problem *problem = make_scene((SceneRecipe){.poses = 7, .points = 61});
    hide_the_first_of_each(problem);
    observe_and_disturb(problem, 5);
    if (far) problem->poses[3 * far - 1] = 1e300;
    sheaf_problem *original = copy_problem(problem);
    sheaf_solver *solver = make_solver(problem, "precision=fp64 %s", options);
    costs[far] = solve_checked(solver)->final_cost;
    assert_near(costs[far], costs[0], 0);
    assert_memory_equal(problem->poses, original->poses, sizeof(double[6]));
    sheaf_solver_free(solver);
    sheaf_problem_free(problem), sheaf_problem_free(original);
  }
}

static void an_unobserved_camera_may_be_anywhere(void **state) {
  (void)state;
  check_far_cameras("preconditioner=schur_jacobi");
  check_far_cameras("preconditioner=two_grid");
  check_far_cameras("preset=ceres");
  check_far_cameras("preset=ceres preconditioner=two_grid");
  check_far_cameras("preset=ceres linear_solver=dense_schur");
}

static void an_unobserved_camera_leaves_the_origin_finite(void **state) {
  (void)state;
  enum { MIDDLE = 3 };
  sheaf_problem *problem = make_scene((SceneRecipe){.poses = 2 * MIDDLE + 1, .points = 61});
  for (int64_t i = 0; i < problem->arrays.observation_count; i++)
    problem->observation_poses[i] += problem->observation_poses[i] == MIDDLE;
  observe_and_disturb(problem, 5);
  problem->poses[6L * MIDDLE] = 1e300;
  sheaf_solver *solver = make_solver(problem, "precision=fp32 num_iterations=2");
  assert_string_equal(sheaf_options_get(solve_checked(solver)->options, "precision"), "fp32");
  sheaf_solver_free(solver);
  sheaf_problem_free(problem);
}

static void an_overflow_of_fp32_goes_on_in_fp64(void **state) {
  (void)state;
  sheaf_problem *problem = make_scene((SceneRecipe){.poses = 6, .points = 50, .noise = 0.3});
  place_first_point(problem, 0.5);
  sheaf_solver *solver = make_solver(problem, "precision=fp32");
  const sheaf_summary *summary = solve_checked(solver);
  assert_true(summary->final_cost < 1e-6 * summary->initial_cost);
  assert_non_null(summary->iterations[1].breakdown);
  assert_string_equal(sheaf_options_get(summary->options, "precision"), "fp64");
  sheaf_solver_free(solver);
  sheaf_problem_free(problem);
}

static void an_optimum_stays_one(void **state) {
  (void)state;
  sheaf_problem *problem = make_scene((SceneRecipe){.poses = 6, .points = 50});
  sheaf_solver *solver = make_solver(problem, "precision=auto");
  assert_int_equal(solve_checked(solver)->termination, SHEAF_CONVERGED);
  assert_near(plain_cost_of(problem), 0, 1e-18);
  sheaf_solver_free(solver);
  sheaf_problem_free(problem);
}

static void an_infinite_start_names_its_observation(void **state) {
  (void)state;
  sheaf_problem *problem = make_scene((SceneRecipe){.poses = 4, .points = 9, .shortest = 4});
  memset(problem->poses + 6, 0, sizeof(double[6]));
  problem->points[3 * 5 + 2] = 0;
  sheaf_solver *solver = make_solver(problem, "precision=auto");
  sheaf_error error;
  assert_int_equal(sheaf_solver_solve(solver, &error), SHEAF_BAD_INPUT);
  assert_contains(error.message, "observation 21 (camera 1, point 5");
  sheaf_solver_free(solver);
  sheaf_problem_free(problem);
}

/* The second point is so near the camera's plane that a distortion's sums would overflow. */
static void coefficients_that_a_lens_lacks_cannot_overflow(void **state) {
  (void)state;
  const sheaf_arrays arrays = {.pose_count = 1,
                               .camera_count = 1,
                               .point_count = 2,
                               .observation_count = 2,
                               .intrinsics_stride = 4,
                               .poses = (double[6]){0},
                               .camera_models = (int32_t[]){SHEAF_CAMERA_PINHOLE},
                               .intrinsics = (double[]){1000, 1001, 0, 0},
                               .points = (double[]){0.1, 0.2, 1, 1, 1, 2e-4},
                               .observation_poses = (int32_t[]){0, 0},
                               .observation_points = (int32_t[]){0, 1},
                               .pixels = (double[]){101, 199, 5.001e6, 5.004e6}};
  sheaf_problem *problem = NULL;
  assert_int_equal(sheaf_problem_create(&arrays, &problem, NULL), SHEAF_OK);
  sheaf_solver *solver = make_solver(problem, "precision=fp32 num_iterations=1");
  const sheaf_summary *summary = solve_checked(solver);
  assert_int_equal(summary->accepted_steps, 1);
  assert_string_equal(sheaf_options_get(summary->options, "precision"), "fp32");
  sheaf_solver_free(solver);
  sheaf_problem_free(problem);
}

/* Two held views see a point along parallel rays, so its optimum is at infinity. */
static double depth_after_one_step(int refinements) {
  const double poses[12] = {[9] = 1}, lenses[6] = {500, 0, 0, 500, 0, 0};
  const sheaf_arrays arrays = {.pose_count = 2,
                               .camera_count = 2,
                               .point_count = 1,
                               .observation_count = 2,
                               .intrinsics_stride = 3,
                               .poses = poses,
                               .intrinsics = lenses,
                               .points = (double[]){0, 0, -10},
                               .observation_poses = (int32_t[]){0, 1},
                               .observation_points = (int32_t[]){0, 0},
                               .pixels = (double[]){0, 0, 0, 0}};
  sheaf_problem *problem = NULL;
  assert_int_equal(sheaf_problem_create(&arrays, &problem, NULL), SHEAF_OK);
  sheaf_solver *solver = make_solver(
      problem, "constant=poses,intrinsics num_iterations=1 point_iterations=%d", refinements);
  solve_checked(solver);
  const double depth = -sheaf_problem_arrays(problem)->points[2];
  sheaf_solver_free(solver);
  sheaf_problem_free(problem);
  return depth;
}

static void only_the_first_refinement_moves_a_point_far(void **state) {
  (void)state;
  const double once = depth_after_one_step(1);
  assert_near(once / depth_after_one_step(0), 5, 0.01);
  assert_near(depth_after_one_step(3) / once, 1.25 * 1.25, 0.01);
}

int main(int argc, char **argv) {
  if (!use_backend(argc, argv)) return EXIT_SKIPPED;
  const struct CMUnitTest tests[] = {
      cmocka_unit_test_prestate(odd_scenes_solve, "precision=fp32"),
      cmocka_unit_test_prestate(odd_scenes_solve, "precision=fp64"),
      cmocka_unit_test_prestate(odd_scenes_solve, "precision=bf16"),
      cmocka_unit_test(an_unobserved_camera_may_be_anywhere),
      cmocka_unit_test(an_unobserved_camera_leaves_the_origin_finite),
      cmocka_unit_test(an_overflow_of_fp32_goes_on_in_fp64),
      cmocka_unit_test(coefficients_that_a_lens_lacks_cannot_overflow),
      cmocka_unit_test(an_optimum_stays_one),
      cmocka_unit_test(only_the_first_refinement_moves_a_point_far),
      cmocka_unit_test(an_infinite_start_names_its_observation),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
