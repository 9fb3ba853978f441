/* `datasets info`, and the plain evaluation behind it. */
#include "common/json.h"
#include "common/select.h"
#include "formats/fixtures.h"
#include "runlog/plain_cost.h"

#include <math.h>
#include <stdlib.h>

/* Every point lies on the cameras' axis, so a residual is minus its observation: the distances are
 * 5, 13, 1, 2, 10 and 0. Camera 3 is blind and camera 2 apart; point 2 lies behind it. */
static const char ODD_SCENE[] = "4 4 6\n0 0 3 4\n1 0 5 12\n1 0 1 0\n0 1 0 2\n1 1 6 8\n2 2 0 0\n"
                                "0 0 0 0 0 0 9 0 0\n0 0 0 0 0 0 9 0 0\n"
                                "0 0 0 0 0 0 9 0 0\n0 0 0 0 0 0 9 0 0\n"
                                "0 0 -4\n0 0 -2\n0 0 0.5\n1 1 1\n";

static void counts_sizes_tracks_and_oddities(void **state) {
  (void)state;
  const char *path = scratch_write("odd.txt", ODD_SCENE);
  const Outcome outcome = run_sheaf("datasets", "info", path, "--json");
  assert_exit(outcome, 0);
  json_t *info = json_loads(outcome.out, 0, NULL);
  const struct {
    const char *group, *key;
    double value;
  } expected[] = {
      {NULL, "cameras", 4},
      {NULL, "points", 4},
      {NULL, "observations", 6},
      {NULL, "cost", 149.5},
      {NULL, "rms_error", sqrt(299.0 / 6)},
      {NULL, "median_error", 3.5},
      {NULL, "nearest_depth", 0.5},
      {"track_lengths", "min", 0},
      {"track_lengths", "max", 3},
      {"track_lengths", "mean", 1.5},
      {"oddities", "points_never_seen", 1},
      {"oddities", "points_seen_once", 1},
      {"oddities", "cameras_that_see_nothing", 1},
      {"oddities", "observations_behind_their_camera", 1},
      {"oddities", "observations_with_no_finite_cost", 0},
      {"oddities", "repeated_observations", 1},
      {"oddities", "disconnected_parts", 2},
  };
  for (size_t i = 0; i < sizeof expected / sizeof *expected; i++) {
    const json_t *group = expected[i].group ? json_object_get(info, expected[i].group) : info;
    check_near(json_number_at(group, expected[i].key, NAN), expected[i].value, 1e-12,
               expected[i].key, __FILE__, __LINE__);
  }
  json_decref(info);
  assert_contains(run_sheaf("datasets", "info", path).out, "2 disconnected parts");
  assert_contains(run_sheaf("datasets", "info", path, "--min-depth", "3").out, " 3 observations");
}

static void an_infinite_cost_is_described_in_valid_json(void **state) {
  (void)state;
  const char *path = scratch_write("flat.txt", replaced(ODD_SCENE, "0 0 0.5", "1 0 0"));
  json_t *info = json_loads(run_sheaf("datasets", "info", path, "--json").out, 0, NULL);
  assert_true(json_is_null(json_object_get(info, "cost")));
  assert_near(
      json_number_at(json_object_get(info, "oddities"), "observations_with_no_finite_cost", 0), 1,
      0);
  json_decref(info);
}

static void losses_follow_their_definitions(void **state) {
  (void)state;
  sheaf_problem *problem = must_read(scratch_write("odd.txt", ODD_SCENE));
  const double distances[] = {5, 13, 1, 2, 10, 0}, a = 3;
  double sums[4] = {0};
  for (const double *d = distances; d < distances + 6; d++) {
    sums[PLAIN_TRIVIAL] += *d * *d;
    sums[PLAIN_HUBER] += *d <= a ? *d * *d : a * (2 * *d - a);
    sums[PLAIN_SOFT_L1] += 2 * a * (hypot(a, *d) - a);
    sums[PLAIN_CAUCHY] += 2 * a * a * log(hypot(a, *d) / a);
  }
  for (PlainLossKind kind = PLAIN_TRIVIAL; kind <= PLAIN_CAUCHY; kind++)
    assert_near(plain_cost(sheaf_problem_arrays(problem), (PlainLoss){kind, a}), sums[kind] / 2,
                1e-12);
  sheaf_problem_free(problem);
}

static void the_median_of_equal_middle_errors_is_that_error(void **state) {
  (void)state;
  sheaf_problem *problem = must_read(scratch_write("tie.txt", replaced(ODD_SCENE, "3 4", "2 0")));
  PixelErrors errors;
  plain_cost_and_errors(sheaf_problem_arrays(problem), (PlainLoss){0}, &errors);
  assert_near(errors.median, 2, 0);
  sheaf_problem_free(problem);
}

static void selection_finds_every_rank(void **state) {
  (void)state;
  enum { COUNT = 1200001 };
  double *values = malloc(COUNT * sizeof *values);
  uint64_t seed = 1;
  for (int kind = 0; kind < 3; kind++) {
    for (int i = 0; i < COUNT; i++) {
      const double draw = test_uniform(&seed) - 0.5;
      values[i] = kind == 0 ? draw : kind == 1 ? 1 + 1e-13 * draw : round(4 * draw);
    }
    for (size_t rank = 0; rank < COUNT; rank += COUNT / 4) {
      const double found = value_at_rank(values, COUNT, rank);
      size_t below = 0, up_to = 0;
      for (int i = 0; i < COUNT; i++) below += values[i] < found, up_to += values[i] <= found;
      assert_true(below <= rank && rank < up_to);
    }
  }
  free(values);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(counts_sizes_tracks_and_oddities),
      cmocka_unit_test(an_infinite_cost_is_described_in_valid_json),
      cmocka_unit_test(losses_follow_their_definitions),
      cmocka_unit_test(the_median_of_equal_middle_errors_is_that_error),
      cmocka_unit_test(selection_finds_every_rank),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
