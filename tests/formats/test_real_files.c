#include "formats/fixtures.h"
#include "formats/references.h"

#include <math.h>
#include <stdio.h>

static void real_files_have_their_costs_and_come_back_the_same(void **state) {
  (void)state;
  for (const Reference *real = REFERENCES; real->path; real++) {
    sheaf_problem *problem = must_read(test_data(real->path));
    const sheaf_arrays *arrays = sheaf_problem_arrays(problem);
    assert_int_equal(arrays->pose_count, real->poses);
    assert_int_equal(arrays->point_count, real->points);
    assert_int_equal(arrays->observation_count, real->observations);
    assert_near(cost_of(problem), real->initial_cost, 1e-8 * real->initial_cost + 1e-6);
    sheaf_problem *back =
        must_read(must_write(problem, scratch_path("copy%td", real - REFERENCES), 0));
    assert_same_problem(problem, back);
    sheaf_problem_free(problem);
    sheaf_problem_free(back);
  }
}

static void a_binary_model_keeps_its_bytes_through_text(void **state) {
  (void)state;
  const char *original = path_in(test_data("data/colmap"), "with-rigs");
  const char *text = must_convert(original, scratch_path("text"), SHEAF_FORMAT_COLMAP_TEXT);
  const char *binary = must_convert(text, scratch_path("binary"), SHEAF_FORMAT_COLMAP_BINARY);
  static const char *const FILES[] = {"cameras.bin", "images.bin", "rigs.bin", "frames.bin"};
  for (int i = 0; i < 4; i++)
    assert_same_bytes(path_in(original, FILES[i]), path_in(binary, FILES[i]));
}

static void check_case(const Case *row) {
  sheaf_problem *problem;
  sheaf_error error;
  if (sheaf_problem_read(row->path, &problem, &error) != SHEAF_OK) {
    assert_int_equal(row->status, 2);
    char place[64];
    snprintf(place, sizeof place, ": line %d:", row->line);
    assert_contains(error.message, row->line ? place : row->path);
    return;
  }
  /* A well-formed file is bad only by its cost, and that is the solver's to report. */
  assert_int_equal(isfinite(cost_of(problem)) != 0, row->status == 0);
  if (!isnan(row->initial_cost))
    assert_near(cost_of(problem), row->initial_cost, 1e-6 * row->initial_cost + 1e-9);
  sheaf_problem_free(problem);
}

static void awkward_cases_have_their_outcomes(void **state) {
  (void)state;
  Case cases[MOST_CASES];
  for (int i = 0, count = read_cases(cases); i < count; i++) check_case(&cases[i]);
}

int main(void) {
  if (!test_data("")) return EXIT_SKIPPED;
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(real_files_have_their_costs_and_come_back_the_same),
      cmocka_unit_test(a_binary_model_keeps_its_bytes_through_text),
      cmocka_unit_test(awkward_cases_have_their_outcomes),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
