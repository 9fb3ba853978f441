#include "formats/fixtures.h"
#include "problem/problem.h"

#include <math.h>
#include <string.h>

static void any_chain_of_formats_keeps_the_cost(void **state) {
  (void)state;
  static const double ANGLES[] = {0, 1e-170, 1e-9, M_PI, M_PI - 1e-9, -M_PI, 2 * M_PI, 5};
  for (uint64_t seed = 0; seed < 16; seed++) {
    sheaf_problem *problem = random_scene(seed, 7, 15, 60, seed % 2);
    for (int64_t i = 0; i < 9; i++)
      problem->poses[i / 3 * 6 + i % 3] = i % 4 ? 0 : ANGLES[seed / 2];
    const double cost = cost_of(problem);
    for (sheaf_format first = SHEAF_FORMAT_BAL; first < SHEAF_FORMAT_PLY; first++) {
      const sheaf_format second = (sheaf_format)(SHEAF_FORMAT_BAL + (seed + seed / 4) % 4);
      const char *one = must_write(problem, scratch_path("one%d", first), first);
      assert_near(cost_of_file(one), cost, 1e-12 * cost);
      assert_near(cost_of_file(must_convert(one, scratch_path("two%d", second), second)), cost,
                  1e-12 * cost);
    }
    sheaf_problem_free(problem);
  }
}

static void large_models_span_windows_and_batches(void **state) {
  (void)state;
  sheaf_problem *problem = random_scene(3, 9, 17000, 70000, true);
  const char *binary = must_write(problem, scratch_path("large-binary"), 0);
  sheaf_problem *first = must_read(binary);
  sheaf_problem *second =
      must_read(must_write(first, scratch_path("large-text"), SHEAF_FORMAT_COLMAP_TEXT));
  assert_same_problem(first, second);
  assert_near(cost_of(second), cost_of(problem), 1e-12 * cost_of(problem));
  sheaf_problem_free(problem);
  sheaf_problem_free(first);
  sheaf_problem_free(second);
}

/* The cost cannot tell a point in front of a camera from one behind it. */
static void colmap_cameras_look_at_the_scene(void **state) {
  (void)state;
  const char *model = must_convert(scratch_write("in.out", SAMPLE_BUNDLER), scratch_path("model"),
                                   SHEAF_FORMAT_COLMAP_TEXT);
  assert_string_equal(model_text(model, 0), "1 RADIAL 26 300 500 13 150 0.01 0.001\n"
                                            "3 RADIAL 14 18 600 7 9 0 0\n");
  assert_contains(model_text(model, 1), " 1 -2 9 1 image000000\n0.5 0 1\n3 1 ");
  assert_contains(model_text(model, 1), " -1 -0.5 8 3 image000002\n10.25 13 1 14 0.5 2\n");
  assert_contains(model_text(model, 2), "1 0.25 -0.75 1.5 10 20 30 ");
}

static void geometry_is_never_changed(void **state) {
  (void)state;
  static const char *const CHANGES[][3] = {
      {"200 200", "200 201", "camera 4000000000 (OPENCV) has two different focal lengths"},
      {"0 0 0 0\n", "0 0 0 1e-9\n", "tangential distortion"},
      {"OPENCV 800", "OPENCV_FISHEYE 800", "(OPENCV_FISHEYE) has another kind of projection"}};
  for (int i = 0; i < 3; i++) {
    const char *cameras = replaced(SAMPLE_MODEL[0], CHANGES[i][0], CHANGES[i][1]);
    sheaf_problem *problem = must_read(sample_model_with("unfit", 0, cameras));
    sheaf_error error;
    assert_int_equal(sheaf_problem_write(problem, scratch_path(i ? "no.txt" : "no.out"), 0, &error),
                     SHEAF_UNSUPPORTED);
    assert_contains(error.message, CHANGES[i][2]);
    sheaf_problem_free(problem);
  }
}

static void ply_has_points_then_camera_centres(void **state) {
  (void)state;
  const char *simple = replaced(SAMPLE_BUNDLER, "1 0 0\n0 -1 0\n0 0 -1", "1 0 0\n0 1 0\n0 0 1");
  const char *text =
      scratch_read(must_convert(scratch_write("in.out", simple), scratch_path("a.PLY"), 0), NULL);
  assert_contains(text, "element vertex 4\n");
  assert_contains(text, "end_header\n0.25 -0.75 1.5 10 20 30\n1.25 0.5 -2 255 0 1\n-2.2");
  assert_contains(text, " 9 0 255 0\n1 -0.5 8 0 255 0\n");
}

static void the_path_chooses_the_format(void **state) {
  (void)state;
  sheaf_problem *problems[] = {must_read(scratch_write("in.txt", SAMPLE_BAL)),
                               must_read(scratch_write("in.out", SAMPLE_BUNDLER)),
                               must_read(sample_model_with("in", -1, NULL))};
  enum { BAL = 1, BINARY, TEXT, BUNDLER, PLY };
  static const struct {
    const char *name;
    int formats[3];
  } PATHS[] = {{"x", {BAL, BUNDLER, TEXT}},   {"x.txt.bz2", {BAL, BAL, BAL}},
               {"x.gz", {BAL, BUNDLER, BAL}}, {"x.out.gz", {BUNDLER, BUNDLER, BUNDLER}},
               {"x.ply", {PLY, PLY, PLY}},    {"x.txt/", {BINARY, BINARY, TEXT}},
               {"in", {TEXT, TEXT, TEXT}}};
  for (int i = 0; i < 3; i++) {
    for (size_t j = 0; j < sizeof PATHS / sizeof *PATHS; j++)
      assert_int_equal(sheaf_problem_output_format(problems[i], scratch_path("%s", PATHS[j].name)),
                       PATHS[j].formats[i]);
    assert_null(sheaf_problem_omission(problems[i], problems[i]->format, 0));
    sheaf_problem_free(problems[i]);
  }
}

static bool omits(const sheaf_problem *problem, sheaf_format format, const char *words) {
  const char *phrase;
  for (size_t i = 0; (phrase = sheaf_problem_omission(problem, format, i)); i++)
    if (strstr(phrase, words)) return true;
  return false;
}

static void omissions_are_listed(void **state) {
  (void)state;
  sheaf_problem *model = must_read(sample_model_with("in", -1, NULL));
  static const char *const WORDS[] = {"names",     "no 3D point", "rigs",         "colours",
                                      "principal", "sharing",     "no image uses"};
  for (int i = 0; i < 7; i++) assert_true(omits(model, SHEAF_FORMAT_BAL, WORDS[i]));
  assert_false(omits(model, SHEAF_FORMAT_BUNDLER, "colours"));
  assert_false(omits(model, SHEAF_FORMAT_COLMAP_BINARY, ""));
  sheaf_problem *bundle = must_read(scratch_write("in.out", SAMPLE_BUNDLER));
  assert_true(omits(bundle, SHEAF_FORMAT_COLMAP_TEXT, "unregistered"));
  assert_false(omits(bundle, SHEAF_FORMAT_BAL, "unregistered"));
  sheaf_problem_free(model);
  sheaf_problem_free(bundle);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(any_chain_of_formats_keeps_the_cost),
      cmocka_unit_test(large_models_span_windows_and_batches),
      cmocka_unit_test(colmap_cameras_look_at_the_scene),
      cmocka_unit_test(geometry_is_never_changed),
      cmocka_unit_test(ply_has_points_then_camera_centres),
      cmocka_unit_test(the_path_chooses_the_format),
      cmocka_unit_test(omissions_are_listed),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
