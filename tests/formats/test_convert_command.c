#include "formats/fixtures.h"

#include <unistd.h>

static void says_what_is_lost(void **state) {
  (void)state;
  const char *model = sample_model_with("model", -1, NULL), *output = scratch_path("out.txt");
  const Outcome refused = run_sheaf("datasets", "convert", model, output, "--lossless");
  assert_exit(refused, 2);
  assert_contains(refused.err, "lost in a BAL file: the points' colours");
  assert_int_not_equal(access(output, F_OK), 0);
  const Outcome done = run_sheaf("datasets", "convert", model, output);
  assert_exit(done, 0);
  assert_contains(done.err, "names");
  assert_near(cost_of_file(output), cost_of_file(model), 1e-9);
}

static void takes_a_format_and_writes_to_standard_output(void **state) {
  (void)state;
  const char *input = scratch_write("in.txt", SAMPLE_BAL), *model = scratch_path("text");
  assert_exit(run_sheaf("datasets", "convert", input, model, "--format=COLMAP_text", "--lossless"),
              0);
  assert_contains(model_text(model, 0), "RADIAL");
  assert_contains(run_sheaf("datasets", "convert", input, scratch_path("new")).err,
                  "binary COLMAP");
  assert_string_equal(run_sheaf("datasets", "convert", input, "/dev/stdout").out, SAMPLE_BAL);
}

static void failures_have_their_exit_status(void **state) {
  (void)state;
  const char *input = scratch_write("in.txt", SAMPLE_BAL), *output = scratch_path("never.txt");
  const char *unfit =
      sample_model_with("unfit", 0, replaced(SAMPLE_MODEL[0], "200 200", "200 201"));
  assert_exit(run_sheaf("datasets", "convert", unfit, output), 2);
  assert_exit(run_sheaf("datasets", "convert", input), 2);
  assert_exit(run_sheaf("datasets", "convert", input, output, "--format", "obj"), 2);
  assert_exit(run_sheaf("datasets", "convert", scratch_write("bad.txt", "1 2"), output), 2);
  assert_exit(run_sheaf("datasets", "convert", input, scratch_path("absent/out.txt")), 1);
  assert_int_not_equal(access(output, F_OK), 0);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(says_what_is_lost),
      cmocka_unit_test(takes_a_format_and_writes_to_standard_output),
      cmocka_unit_test(failures_have_their_exit_status),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
