/* COLMAP itself opens what Sheaf writes, and the other way round. */
#include "formats/fixtures.h"

#include <stdio.h>

static const char *through_colmap(const char *model, const char *name, const char *type) {
  char marker[64];
  snprintf(marker, sizeof marker, "%s/marker", name);
  scratch_write(marker, "");
  const char *output = scratch_path("%s", name);
  assert_exit(run_program("colmap", "model_converter", "--input_path", model, "--output_path",
                          output, "--output_type", type),
              0);
  return output;
}

static void colmap_rewrites_our_models_with_the_same_cost(void **state) {
  (void)state;
  sheaf_problem *problem = random_scene(1, 8, 30, 200, true);
  const double cost = cost_of(problem);
  const char *binary = must_write(problem, scratch_path("binary"), SHEAF_FORMAT_COLMAP_BINARY);
  const char *text = must_write(problem, scratch_path("text"), SHEAF_FORMAT_COLMAP_TEXT);
  assert_near(cost_of_file(through_colmap(binary, "their-text", "TXT")), cost, 1e-9 * cost);
  assert_near(cost_of_file(through_colmap(text, "their-binary", "BIN")), cost, 1e-9 * cost);
  sheaf_problem_free(problem);
}

int main(void) {
  if (run_program("sh", "-c", "command -v colmap").status != 0) return EXIT_SKIPPED;
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(colmap_rewrites_our_models_with_the_same_cost),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
