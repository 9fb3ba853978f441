#include "formats/fixtures.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* The costs of the models come from an evaluator that agrees with COLMAP 3.8. */
static const struct {
  const char *path;
  int64_t poses, points, observations;
  double cost;
} REAL[] = {
    {"data/colmap/crane-mast", 8, 2122, 6037, 5841.335397},
    {"data/colmap/crane-mast-disturbed", 8, 2122, 6037, 342000.9346},
    {"data/colmap/lund-door", 12, 11384, 73327, 10929.82071},
    {"data/colmap/lund-door-part", 3, 1721, 5163, 550.3853749},
    {"data/colmap/opencv-binary", 3, 256, 602, 237.1564053},
    {"data/colmap/opencv-text", 3, 256, 602, 237.1564053},
    {"data/colmap/with-rigs", 2, 129, 258, 49.29558523},
    {"data/colmap/mixed-models", 13, 151, 1276, 26803.10464},
    {"data/colmap/vesta", 4, 1465, 4673, 0},
    {"data/bundler/kermit.out", 11, 634, 2039, 247.9433963},
    {"data/bal/problem-49-7776-pre.txt.bz2", 49, 7776, 31843, 850912.46068},
};

static void real_files_have_their_costs_and_come_back_the_same(void **state) {
  (void)state;
  for (size_t i = 0; i < sizeof REAL / sizeof *REAL; i++) {
    sheaf_problem *problem = must_read(test_data(REAL[i].path));
    const sheaf_arrays *arrays = sheaf_problem_arrays(problem);
    assert_int_equal(arrays->pose_count, REAL[i].poses);
    assert_int_equal(arrays->point_count, REAL[i].points);
    assert_int_equal(arrays->observation_count, REAL[i].observations);
    assert_near(cost_of(problem), REAL[i].cost, 1e-8 * REAL[i].cost + 1e-6);
    sheaf_problem *back = must_read(must_write(problem, scratch_path("copy%zu", i), 0));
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

static void check_case(const char *name, const char *status, const char *cost, const char *line) {
  const char *path = path_in(test_data("cases"), name);
  sheaf_problem *problem;
  sheaf_error error;
  if (sheaf_problem_read(path, &problem, &error) != SHEAF_OK) {
    assert_string_equal(status, "2");
    char place[64];
    snprintf(place, sizeof place, ": line %s:", line);
    assert_contains(error.message, *line == '-' ? path : place);
    return;
  }
  /* A well-formed file is bad only by its cost, and that is the solver's to report. */
  assert_int_equal(isfinite(cost_of(problem)) != 0, *status == '0');
  if (*cost != '-')
    assert_near(cost_of(problem), strtod(cost, NULL), 1e-6 * strtod(cost, NULL) + 1e-9);
  sheaf_problem_free(problem);
}

static void awkward_cases_have_their_outcomes(void **state) {
  (void)state;
  const char *row = strchr(scratch_read(test_data("cases/expected.tsv"), NULL), '\n');
  char name[64], status[8], cost[32], line[16];
  int cases = 0;
  for (; row && sscanf(row, "%63s %7s %31s %*s %15s", name, status, cost, line) == 4; cases++) {
    check_case(name, status, cost, line);
    row = strchr(row + 1, '\n');
  }
  assert_true(cases > 30);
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
