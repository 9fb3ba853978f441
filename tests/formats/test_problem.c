#include "formats/fixtures.h"
#include "problem/problem.h"

#include <math.h>

static const double POSES[12] = {0, 0, 0, 0, 0, -5, 0.1, 0, 0, 1, 0, -5};
static const double PADDED[7] = {500, 0, 0, NAN, 600, 0.1, 0}, POINT[3] = {1, 2, 3};
static const double PIXELS[4] = {1, 2, 3, 4};
static const int32_t ZERO_ONE[2] = {0, 1}, ZEROS[2] = {0, 0};
static const sheaf_arrays GOOD = {2,    2,      1,     2,        4,     POSES, NULL,
                                  NULL, PADDED, POINT, ZERO_ONE, ZEROS, PIXELS};

static void copies_arrays_and_fills_in_defaults(void **state) {
  (void)state;
  sheaf_problem *problem;
  assert_int_equal(sheaf_problem_create(&GOOD, &problem, NULL), SHEAF_OK);
  const sheaf_arrays *arrays = sheaf_problem_arrays(problem);
  assert_ptr_not_equal(arrays->poses, POSES);
  assert_memory_equal(arrays->poses, POSES, sizeof POSES);
  assert_memory_equal(arrays->pose_cameras, ZERO_ONE, sizeof ZERO_ONE);
  assert_memory_equal(arrays->camera_models, ZEROS, sizeof ZEROS);
  assert_memory_equal(arrays->intrinsics, ((double[]){500, 0, 0, 0, 600, 0.1, 0, 0}), 64);
  assert_int_equal(sheaf_problem_format(problem), SHEAF_FORMAT_AUTO);
  sheaf_problem_free(problem);

  assert_int_equal(sheaf_problem_create(&(sheaf_arrays){0}, &problem, NULL), SHEAF_OK);
  assert_non_null(sheaf_problem_arrays(problem)->pixels);
  sheaf_problem_free(problem);
}

#define assert_refused(field, value, cause)                                                        \
  do {                                                                                             \
    sheaf_arrays arrays = GOOD;                                                                    \
    arrays.field = value;                                                                          \
    assert_int_equal(sheaf_problem_create(&arrays, &problem, &error), SHEAF_BAD_INPUT);            \
    assert_null(problem);                                                                          \
    assert_contains(error.message, cause);                                                         \
  } while (0)

static void names_what_is_wrong_with_arrays(void **state) {
  (void)state;
  sheaf_problem *problem;
  sheaf_error error;
  assert_refused(point_count, -1, "point_count is -1");
  assert_refused(observation_count, 2000000001, "between 0 and 2000000000");
  assert_refused(camera_count, 1, "a camera of its own");
  assert_refused(pixels, NULL, "'pixels' is NULL");
  assert_refused(intrinsics_stride, 2, "has 3 intrinsics");
  assert_refused(intrinsics_stride, 3, "camera 1 has a value that is not finite");
  assert_refused(camera_models, ((int32_t[]){0, 99}), "unknown model 99");
  assert_refused(pose_cameras, ((int32_t[]){0, 2}), "pose 1 names camera 2");
  assert_refused(observation_poses, ((int32_t[]){-1, 5}), "observation 0 names pose -1");
  assert_refused(observation_points, ZERO_ONE, "observation 1 names point 1");
  assert_refused(pixels, ((double[]){0, 0, 0, INFINITY}), "observation 1 has a value");
  assert_int_equal(sheaf_problem_create(NULL, &problem, NULL), SHEAF_BAD_INPUT);
}

static void large_arrays_are_copied_and_checked_to_the_end(void **state) {
  (void)state;
  sheaf_problem *problem = random_scene(1, 5, 1000, 300001, false), *copy;
  sheaf_error error;
  assert_int_equal(sheaf_problem_create(&problem->arrays, &copy, NULL), SHEAF_OK);
  assert_same_problem(problem, copy);
  sheaf_problem_free(copy);
  problem->observation_points[300000] = problem->observation_points[7] = 1000;
  assert_int_equal(sheaf_problem_create(&problem->arrays, &copy, &error), SHEAF_BAD_INPUT);
  assert_contains(error.message, "observation 7 ");
  sheaf_problem_free(problem);
}

static void parameters_change_together_or_not_at_all(void **state) {
  (void)state;
  sheaf_problem *problem;
  sheaf_problem_create(&GOOD, &problem, NULL);
  const double zeros[12] = {0}, bad[3] = {0, NAN, 0};
  assert_int_equal(sheaf_problem_set_parameters(problem, zeros, NULL, bad, NULL), SHEAF_BAD_INPUT);
  assert_memory_equal(problem->poses, POSES, sizeof POSES);
  assert_int_equal(problem->revision, 0);
  assert_int_equal(sheaf_problem_set_parameters(problem, problem->poses, NULL, zeros, NULL),
                   SHEAF_OK);
  assert_memory_equal(problem->poses, POSES, sizeof POSES);
  assert_memory_equal(problem->points, zeros, sizeof POINT);
  assert_int_equal(problem->revision, 1);
  sheaf_problem_free(problem);
}

static void single_parts_are_held_and_freed(void **state) {
  (void)state;
  sheaf_problem *problem;
  sheaf_problem_create(&GOOD, &problem, NULL);
  assert_int_equal(sheaf_problem_set_constant(problem, SHEAF_POSE, 1, true, NULL), SHEAF_OK);
  assert_true(!problem->constant[SHEAF_POSE][0] && problem->constant[SHEAF_POSE][1]);
  assert_int_equal(sheaf_problem_set_constant(problem, SHEAF_POSE, 1, false, NULL), SHEAF_OK);
  assert_false(problem->constant[SHEAF_POSE][1]);
  assert_int_equal(sheaf_problem_set_constant(problem, SHEAF_POINT, 1, true, NULL),
                   SHEAF_BAD_INPUT);
  assert_int_equal(sheaf_problem_set_constant(problem, (sheaf_part)3, 0, true, NULL),
                   SHEAF_BAD_INPUT);
  sheaf_problem_free(problem);
}

/* As when a caller goes on after a handle could not be made. */
static void a_missing_handle_is_an_error(void **state) {
  (void)state;
  double residuals[2];
  assert_int_equal(sheaf_problem_residuals(NULL, residuals, NULL), SHEAF_BAD_INPUT);
  assert_int_equal(sheaf_options_create(NULL, NULL), SHEAF_BAD_INPUT);
  assert_int_equal(sheaf_options_set(NULL, "eta", "1", NULL), SHEAF_BAD_INPUT);
  assert_null(sheaf_options_get(NULL, "eta"));
  assert_false(sheaf_options_given(NULL, "eta"));
  assert_int_equal(sheaf_options_check(NULL, NULL), SHEAF_OK);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(copies_arrays_and_fills_in_defaults),
      cmocka_unit_test(names_what_is_wrong_with_arrays),
      cmocka_unit_test(large_arrays_are_copied_and_checked_to_the_end),
      cmocka_unit_test(parameters_change_together_or_not_at_all),
      cmocka_unit_test(single_parts_are_held_and_freed),
      cmocka_unit_test(a_missing_handle_is_an_error),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
