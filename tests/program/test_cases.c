/* Every awkward or damaged input in every precision, each as a test of its own. */
#include "formats/references.h"
#include "program/solving.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

typedef struct Trial {
  const Case *row;
  const char *precision;
  char name[96];
} Trial;

static bool is_among(int32_t index, const int32_t *indices, int64_t count) {
  for (int64_t i = 0; i < count; i++)
    if (indices[i] == index) return true;
  return false;
}

static void assert_unobserved_unchanged(const sheaf_arrays *before, const sheaf_arrays *after) {
  const int64_t count = before->observation_count;
  for (int64_t i = 0; i < before->pose_count; i++) {
    if (is_among((int32_t)i, before->observation_poses, count)) continue;
    assert_memory_equal(before->poses + 6 * i, after->poses + 6 * i, 6 * sizeof(double));
    assert_memory_equal(before->intrinsics + 3 * i, after->intrinsics + 3 * i, 3 * sizeof(double));
  }
  for (int64_t i = 0; i < before->point_count; i++)
    if (!is_among((int32_t)i, before->observation_points, count))
      assert_memory_equal(before->points + 3 * i, after->points + 3 * i, 3 * sizeof(double));
}

static void is_solved(void **state) {
  const Trial *trial = *state;
  const json_t *log = solved(trial->row->path, "--precision", trial->precision, "--output=out.txt");
  assert_costs(log, trial->row->initial_cost, trial->row->final_cost);
  sheaf_problem *before = must_read(trial->row->path), *after = must_read("out.txt");
  assert_near(cost_of(after), number_in(log, "final_cost"), 1e-6 * cost_of(after) + 1e-9);
  assert_unobserved_unchanged(sheaf_problem_arrays(before), sheaf_problem_arrays(after));
  sheaf_problem_free(before);
  sheaf_problem_free(after);
}

static void is_refused(void **state) {
  const Trial *trial = *state;
  const Outcome outcome =
      run_solve(trial->row->path, "--precision", trial->precision, "--output=never.txt");
  assert_exit(outcome, trial->row->status);
  assert_contains(outcome.err, trial->row->path);
  char place[32];
  snprintf(place, sizeof place, ": line %d:", trial->row->line);
  if (trial->row->line) assert_contains(outcome.err, place);
  if (strstr(trial->row->path, "zero-depth")) assert_contains(outcome.err, "observation");
  assert_false(path_exists("never.txt"));
}

int main(int argc, char **argv) {
  if (!test_data("") || !begin_tests(argc, argv)) return EXIT_SKIPPED;
  enum { PRECISIONS = 4 };
  static const char *const NAMES[PRECISIONS] = {"auto", "fp64", "fp32", "bf16"};
  static Case cases[MOST_CASES];
  static Trial trials[PRECISIONS * MOST_CASES];
  static struct CMUnitTest tests[PRECISIONS * MOST_CASES];
  const int count = PRECISIONS * read_cases(cases);
  for (int i = 0; i < count; i++) {
    Trial *trial = &trials[i];
    *trial = (Trial){.row = &cases[i / PRECISIONS], .precision = NAMES[i % PRECISIONS]};
    snprintf(trial->name, sizeof trial->name, "%s in %s", basename(trial->row->path),
             trial->precision);
    tests[i] = (struct CMUnitTest){.name = trial->name,
                                   .test_func = trial->row->status ? is_refused : is_solved,
                                   .initial_state = trial};
  }
  return _cmocka_run_group_tests("cases", tests, count, NULL, NULL);
}
