/* The tables through the real pdflatex. */
#include "common/process.h"
#include "report/logs.h"

#include <unistd.h>

static char *pdflatex;

static void tables_with_hostile_names_compile(void **state) {
  (void)state;
  add_hostile_sweep("s");
  const char *path = pool_text(&scratch_pool, "%s", getenv("PATH"));
  setenv("PATH", "/nowhere", 1);
  assert_int_equal(run_sheaf("report", "s"), 0);
  setenv("PATH", path, 1);
  assert_int_equal(chdir("s"), 0);
  assert_int_equal(run_words((char *[]){pdflatex, "-halt-on-error", "-no-shell-escape",
                                        "-interaction=nonstopmode", "report.tex", NULL}),
                   0);
  assert_holds("said", "Output written on report.pdf");
  assert_lacks("report.log", "Missing character");
}

int main(void) {
  if (!(pdflatex = find_program("pdflatex"))) return EXIT_SKIPPED;
  const struct CMUnitTest tests[] = {scratch_test(tables_with_hostile_names_compile)};
  const int failures = cmocka_run_group_tests(tests, NULL, NULL);
  free(pdflatex);
  return failures;
}
