/* What holds for any scene, tried on seeded random ones. */
#include "formats/orientation.h"
#include "model/rotation.h"
#include "problem/problem.h"
#include "support/scenes.h"
#include "support/testing.h"

#include <string.h>

enum { SCENES = 12 };

static sheaf_problem *random_scene(uint64_t seed) {
  const int poses = 5 + (int)(8 * test_uniform(&seed));
  return make_scene((SceneRecipe){.poses = poses,
                                  .points = 60 + (int)(60 * test_uniform(&seed)),
                                  .cameras = (int)(poses * test_uniform(&seed)),
                                  .model = (int)(8 * test_uniform(&seed)) - 1,
                                  .noise = 0.5,
                                  .disturbance = 1,
                                  .seed = seed});
}

/* Frees the problem. */
static double optimum_of(sheaf_problem *problem, const char *options) {
  sheaf_solver *solver = make_solver(problem, "function_tolerance=1e-10 eta=0.01 %s", options);
  const double cost = solve_checked(solver)->final_cost;
  sheaf_solver_free(solver);
  sheaf_problem_free(problem);
  return cost;
}

static void swap_bytes(void *items, int64_t left, int64_t right, size_t size) {
  char kept[64];
  memcpy(kept, (char *)items + left * size, size);
  memmove((char *)items + left * size, (char *)items + right * size, size);
  memcpy((char *)items + right * size, kept, size);
}

static void swap_names(int32_t *names, int64_t count, int32_t left, int32_t right) {
  for (int64_t i = 0; i < count; i++)
    names[i] = names[i] == left ? right : names[i] == right ? left : names[i];
}

static void swap_observations(sheaf_problem *problem, int64_t left, int64_t right) {
  swap_bytes(problem->observation_poses, left, right, sizeof(int32_t));
  swap_bytes(problem->observation_points, left, right, sizeof(int32_t));
  swap_bytes(problem->pixels, left, right, sizeof(double[2]));
}

/* The points then descend once only: after the first observation, or before the last. */
static void misplace_one(sheaf_problem *problem, uint64_t seed) {
  const int64_t last = problem->arrays.observation_count - 1;
  for (int64_t i = 0; i < last; i++) {
    const int64_t at = seed % 2 ? i : last - 1 - i;
    swap_observations(problem, at, at + 1);
  }
}

static void permute(sheaf_problem *problem, uint64_t seed) {
  const int64_t observations = problem->arrays.observation_count;
  for (int32_t i = 0; i < observations; i++) {
    const int32_t other = (int32_t)(test_uniform(&seed) * (i + 1));
    swap_observations(problem, i, other);
    if (i < problem->arrays.point_count) {
      swap_bytes(problem->points, i, other, sizeof(double[3]));
      swap_names(problem->observation_points, observations, i, other);
    }
    if (i < problem->arrays.pose_count) {
      swap_bytes(problem->poses, i, other, sizeof(double[6]));
      swap_bytes(problem->pose_cameras, i, other, sizeof(int32_t));
      swap_names(problem->observation_poses, observations, i, other);
    }
  }
}

/* X becomes s Q X + d, so R becomes R Q' and t becomes s t - R Q' d. */
static void move_by_similarity(sheaf_problem *problem, uint64_t seed) {
  const double scale = exp(4 * test_normal(&seed));
  double w[3], shift[3], Q[4], turned[3];
  for (int j = 0; j < 3; j++)
    w[j] = test_normal(&seed), shift[j] = 1e3 * scale * test_normal(&seed);
  quaternion_of(w, Q);
  for (double *X = problem->points; X < problem->points + 3 * problem->arrays.point_count; X += 3) {
    rotate_vector(Q, X, turned);
    for (int j = 0; j < 3; j++) X[j] = scale * turned[j] + shift[j];
  }
  Q[0] = -Q[0];
  for (double *pose = problem->poses; pose < problem->poses + 6 * problem->arrays.pose_count;
       pose += 6) {
    double R[4], moved[4];
    quaternion_of(pose, R);
    compose_rotations(R, Q, moved);
    angle_axis_from_quaternion(moved, pose);
    rotate_vector(moved, shift, turned);
    for (int j = 0; j < 3; j++) pose[3 + j] = scale * pose[3 + j] - turned[j];
  }
}

static void check_invariance(void (*change)(sheaf_problem *, uint64_t)) {
  for (uint64_t seed = 0; seed < SCENES; seed++) {
    sheaf_problem *changed = random_scene(seed);
    change(changed, seed);
    assert_near(optimum_of(changed, "") / optimum_of(random_scene(seed), ""), 1, 1e-6);
  }
}

static void order_does_not_matter(void **state) {
  (void)state;
  check_invariance(permute);
  check_invariance(misplace_one);
}

static void the_frame_does_not_matter(void **state) {
  (void)state;
  check_invariance(move_by_similarity);
}

static sheaf_problem *scaled_scene(uint64_t seed, double scale) {
  sheaf_problem *scene = random_scene(seed);
  for (int64_t i = 0; i < 3 * scene->arrays.point_count; i++) scene->points[i] *= scale;
  for (int64_t i = 0; i < 6 * scene->arrays.pose_count; i++)
    if (i % 6 >= 3) scene->poses[i] *= scale;
  return scene;
}

/* With the other part held, so that each of the two clamps shows by itself. */
static void the_clamp_of_ceres_holds_back_a_huge_scene(void **state) {
  (void)state;
  static const char *const OPTIONS[] = {"preset=ceres num_iterations=1 constant=points",
                                        "preset=ceres num_iterations=1 constant=poses,intrinsics"};
  for (int i = 0; i < 2; i++)
    assert_true(optimum_of(scaled_scene(1, 0x1p30), OPTIONS[i]) >
                1.05 * optimum_of(random_scene(1), OPTIONS[i]));
}

static void steps_do_not_depend_on_the_unit(void **state) {
  (void)state;
  static const char *const METHODS[] = {
      "precision=fp64 num_iterations=2 eta=0.1",
      "precision=fp64 num_iterations=2 eta=0.1 linear_solver=cgnr"};
  for (uint64_t seed = 0; seed < SCENES; seed++) {
    const double scale = seed & 2 ? 0x1p30 : 0x1p-30;
    const char *method = METHODS[seed & 1];
    assert_near(optimum_of(scaled_scene(seed, scale), method) /
                    optimum_of(random_scene(seed), method),
                1, 1e-6);
  }
}

static void back_ends_and_precisions_agree(void **state) {
  (void)state;
  for (uint64_t seed = 0; seed < SCENES; seed++) {
    const double optimum = optimum_of(random_scene(seed), "backend=cpu precision=fp64");
    assert_near(optimum_of(random_scene(seed), "precision=fp32") / optimum, 1, 1e-6);
    const double early = optimum_of(
        random_scene(seed), "backend=cpu precision=fp64 num_iterations=1 eta=0.3 trace=true");
    assert_near(optimum_of(random_scene(seed), "precision=fp64 num_iterations=1 eta=0.3") / early,
                1, 1e-9);
  }
}

int main(int argc, char **argv) {
  if (!use_backend(argc, argv)) return EXIT_SKIPPED;
  const struct CMUnitTest tests[] = {cmocka_unit_test(order_does_not_matter),
                                     cmocka_unit_test(the_frame_does_not_matter),
                                     cmocka_unit_test(steps_do_not_depend_on_the_unit),
                                     cmocka_unit_test(the_clamp_of_ceres_holds_back_a_huge_scene),
                                     cmocka_unit_test(back_ends_and_precisions_agree)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
