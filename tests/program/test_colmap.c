/* COLMAP itself opens a refined model, and finds in it what Sheaf reported. */
#include "program/solving.h"

#include <stdlib.h>
#include <string.h>

static double figure_after(const char *text, const char *label) {
  assert_contains(text, label);
  return strtod(strstr(text, label) + strlen(label), NULL);
}

static void check_with_colmap(const char *format) {
  const char *model = scratch_path("%s", format), *again = scratch_path("%s-again", format);
  assert_exit(run_sheaf("datasets", "convert", SMALL_SCENE, model, "--format", format), 0);
  const json_t *log = solved(model, "--output", model);
  assert_true(make_folders(again, NULL));
  assert_exit(run_program("colmap", "bundle_adjuster", "--input_path", model, "--output_path",
                          again, "--BundleAdjustment.max_num_iterations", "10"),
              0);
  const double cost = number_in(log, "final_cost");
  assert_near(cost_of_file(again), cost, 1e-3 * cost);

  const Outcome analysis =
      run_program("sh", "-c", "colmap model_analyzer --path \"$0\" 2>&1", model);
  assert_exit(analysis, 0);
  assert_near(figure_after(analysis.out, "Observations:"), number_in(log, "problem.observations"),
              0);
  const double rms = number_in(log, "reprojection_error.final.rms");
  assert_near(figure_after(analysis.out, "Mean reprojection error:"), 0.8 * rms, 0.2 * rms);
}

static void colmap_finds_nothing_left_to_gain(void **state) {
  (void)state;
  check_with_colmap("colmap-binary");
  check_with_colmap("colmap-text");
}

int main(int argc, char **argv) {
  if (!begin_tests(argc, argv) || run_program("sh", "-c", "command -v colmap").status != 0)
    return EXIT_SKIPPED;
  const struct CMUnitTest tests[] = {cmocka_unit_test(colmap_finds_nothing_left_to_gain)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
