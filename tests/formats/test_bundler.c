#include "formats/fixtures.h"
#include "problem/problem.h"

#include <math.h>

static void matrices_become_angle_axes(void **state) {
  (void)state;
  sheaf_problem *problem = must_read(scratch_write("any-name", SAMPLE_BUNDLER));
  assert_int_equal(problem->format, SHEAF_FORMAT_BUNDLER);
  const double poses[18] = {0, 0, atan2(0.8, 0.6), 1, 2, -9, [12] = M_PI, 0, 0, -1, 0.5, -8};
  for (int i = 0; i < 18; i++) assert_near(problem->poses[i], poses[i], 1e-15);
  assert_memory_equal(problem->intrinsics, ((double[]){500, 0.01, 0.001, 0, 0, 0, 600}), 56);
  assert_memory_equal(problem->observation_poses, ((int32_t[]){0, 2, 2}), 12);
  assert_memory_equal(problem->observation_points, ((int32_t[]){0, 0, 1}), 12);
  assert_memory_equal(problem->pixels, ((double[]){-12.5, 150, 3.25, -4, 7, 8.5}), 48);
  sheaf_problem_free(problem);
}

static void colours_keys_and_unregistered_cameras_come_back(void **state) {
  (void)state;
  const char *path = scratch_write("in.out", replaced_everywhere(SAMPLE_BUNDLER, '\n', " \r\n"));
  assert_string_equal(scratch_read(must_convert(path, path, 0), NULL), SAMPLE_BUNDLER);
}

static void a_changed_rotation_is_written(void **state) {
  (void)state;
  sheaf_problem *problem = must_read(scratch_write("in.out", SAMPLE_BUNDLER));
  problem->poses[2] = 0;
  assert_string_equal(scratch_read(must_write(problem, scratch_path("new"), 0), NULL),
                      replaced(SAMPLE_BUNDLER, "0.6 -0.8 0\n0.8 0.6 0", "1 0 0\n0 1 0"));
  sheaf_problem_free(problem);
}

static void damage_is_named_with_its_line(void **state) {
  (void)state;
  static const char *const FAULTS[][3] = {
      {"v0.3", "v0.4", "line 1: expected Bundler's version v0.3, but found 'v0.4'"},
      {"# Bundle file v0.3\n", "", "it does not begin with '# Bundle file v0.3'"},
      {"3 2\n", "3 3\n", "expected a point's position, but the file ends"},
      {"3 2\n", "3 1\n", "line 21: more follows the last point"},
      {"0 0 1\n", "0 0 -1\n", "line 6: the matrix of camera 0 is not a rotation"},
      {"0 0 0\n", "9 0 0\n", "line 11: the matrix of camera 1 is not a rotation"},
      {"1 2 -9", "1 inf -9", "line 7: expected a camera's translation, but found 'inf'"},
      {"0.25", "0,25", "line 18: expected a point's position, but found '0,25'"},
      {"255", "256", "line 22: a point's colour is 256"},
      {"1 2 99", "1 3 99", "line 23: the camera index of a view is 3"},
      {"1 2 99", "1 1 99", "line 23: point 1 is seen by the unregistered camera 1"},
      {" 8.5\n", "", "line 23: expected a pixel coordinate of a view, but the file ends"},
  };
  for (size_t i = 0; i < sizeof FAULTS / sizeof *FAULTS; i++) {
    const char *path =
        scratch_write("bad.out", replaced(SAMPLE_BUNDLER, FAULTS[i][0], FAULTS[i][1]));
    assert_contains(read_failure(path, SHEAF_BAD_INPUT), FAULTS[i][2]);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(matrices_become_angle_axes),
      cmocka_unit_test(colours_keys_and_unregistered_cameras_come_back),
      cmocka_unit_test(a_changed_rotation_is_written),
      cmocka_unit_test(damage_is_named_with_its_line),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
