/* Reports with the real gnuplot. */
#include "common/clock.h"
#include "common/process.h"
#include "report/logs.h"

static void plots_keep_names_as_text_and_repeat_byte_for_byte(void **state) {
  (void)state;
  add_hostile_sweep("s");
  assert_int_equal(run_sheaf("report", "s", "--out", "first"), 0);
  assert_lacks("said", "gnuplot");
  static const char *const KINDS[] = {"time",          "profile",
                                      "scaling-time",  "cg-iterations",
                                      "memory-device", "phases-a-touch-ran-b-touch-ran-data"};
  static const char *const ENDINGS[] = {"dat", "gp", "svg", "pdf", "png"};
  for (size_t i = 0; i < COUNT_OF(KINDS); i++) {
    for (size_t k = 0; k < COUNT_OF(ENDINGS); k++)
      assert_true(*contents(pool_text(&scratch_pool, "first/plots/%s.%s", KINDS[i], ENDINGS[k])));
    const char *svg = pool_text(&scratch_pool, "first/plots/%s.svg", KINDS[i]);
    assert_holds(svg, HOSTILE_NAMES[0]);
    assert_holds(svg, HOSTILE_NAMES[1]);
    assert_holds(svg, "x_y _z_ &lt;script>");
    assert_lacks(svg, "&#x41;");
  }
  assert_holds("first/report.html", "<img src=\"data:image/svg+xml;base64,");

  /* A date in a PDF changes every second. */
  sleep_seconds(1);
  assert_int_equal(run_sheaf("report", "./s/", "--out", "second"), 0);
  assert_int_equal(run_words((char *[]){"diff", "-r", "first", "second", NULL}), 0);
}

int main(void) {
  char *gnuplot = find_program("gnuplot");
  if (!gnuplot) return EXIT_SKIPPED;
  free(gnuplot);
  const struct CMUnitTest tests[] = {
      scratch_test(plots_keep_names_as_text_and_repeat_byte_for_byte)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
