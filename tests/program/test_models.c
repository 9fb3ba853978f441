/* Real models reach the costs that COLMAP and Ceres reach, and keep everything else. */
#include "formats/references.h"
#include "program/solving.h"

#include <string.h>

static void assert_same_tree(const char *a, const char *b) {
  assert_exit(run_program("diff", "-r", "-q", a, b), 0);
}

static void comes_back_the_same(const char *input, const char *name) {
  const char *copy = scratch_path("%s-copy", name), *kept = scratch_path("%s-kept", name);
  assert_exit(run_solve(input, "--num-iterations", "0", "--output", kept), 0);
  assert_same_tree(must_convert(input, copy, SHEAF_FORMAT_AUTO), kept);
}

/* The gauge is free, so the solver must not wander along it. Where the focal length changes, the
 * depths must follow. */
static void assert_same_frame(const sheaf_arrays *before, const sheaf_arrays *after) {
  double centre[3] = {0}, spread = 0;
  const int64_t count = before->point_count;
  for (int64_t i = 0; i < 3 * count; i++) centre[i % 3] += before->points[i] / (double)count;
  for (int64_t i = 0; i < 3 * count; i++)
    spread += fabs(before->points[i] - centre[i % 3]) / (double)count;
  const double allowed = 0.1 + 2 * fabs(after->intrinsics[0] / before->intrinsics[0] - 1);
  int64_t near = 0;
  for (int64_t i = 0; i < 3 * count; i++)
    near += fabs(after->points[i] - before->points[i]) < allowed * spread;
  assert_in_range(near, 3 * count / 2, 3 * count);
}

static void assert_same_principal_points(const sheaf_arrays *before, const sheaf_arrays *after) {
  for (int64_t i = 0; i < before->camera_count; i++) {
    const int32_t model = before->camera_models[i];
    const bool two_focals = model == SHEAF_CAMERA_PINHOLE || model >= SHEAF_CAMERA_OPENCV;
    const int64_t start = i * before->intrinsics_stride + 1 + two_focals;
    if (model != SHEAF_CAMERA_BAL)
      assert_memory_equal(before->intrinsics + start, after->intrinsics + start,
                          2 * sizeof(double));
  }
}

static void is_refined(void **state) {
  const Reference *real = *state;
  const char *input = path_in(test_data(""), real->path), *name = basename(real->path);
  const char *output = scratch_path("%s-refined", name);
  const json_t *log = solved(input, "--output", output);
  assert_costs(log, real->initial_cost, real->final_cost);
  sheaf_problem *before = must_read(input), *after = must_read(output);
  assert_int_equal(sheaf_problem_format(after), sheaf_problem_format(before));
  assert_near(cost_of(after), number_in(log, "final_cost"), 1e-6 * cost_of(after) + 1e-9);
  assert_same_frame(sheaf_problem_arrays(before), sheaf_problem_arrays(after));
  assert_same_principal_points(sheaf_problem_arrays(before), sheaf_problem_arrays(after));
  sheaf_problem_free(before);
  sheaf_problem_free(after);
  comes_back_the_same(input, name);
}

int main(int argc, char **argv) {
  if (!test_data("") || !begin_tests(argc, argv)) return EXIT_SKIPPED;
  struct CMUnitTest tests[32];
  size_t count = 0;
  for (const Reference *real = REFERENCES; real->path; real++)
    tests[count++] = (struct CMUnitTest){
        .name = real->path, .test_func = is_refined, .initial_state = (void *)real};
  return _cmocka_run_group_tests("models", tests, count, NULL, NULL);
}
