/* Scripts stand in for Nsight, to show what it is given and what becomes of its answers. */
#include "common/text.h"
#include "program/solving.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

/* The script notes its words, one a line, and has the report's path in $report. */
static void install_tool(const char *path, const char *action) {
  char *script =
      text_format("#!/bin/sh\nprintf '%%s\\n' \"$@\" >words\n"
                  "until [ \"$1\" = --output ] || [ \"$1\" = --export ]; do shift; done\n"
                  "report=$(printf %%s \"$2\" | sed 's/%%%%/%%/g')\n%s\n",
                  action);
  assert_int_equal(chmod(scratch_write(path, script), 0700), 0);
  free(script);
}

static void ncu_watches_the_solve_and_leaves_the_clocks(void **state) {
  (void)state;
  install_tool("bin/ncu", "echo new >\"$report\"");
  assert_true(make_folders("50%p", NULL));
  assert_exit(run_sheaf("profile", "my $(scene).txt", "--tool", "bin/ncu", "--eta", "0.5",
                        "--normalize", "--tool-arg=--set=full", "--trace-file", "50%p/out"),
              0);
  assert_string_equal(scratch_read("50%p/out.ncu-rep", NULL), "new\n");
  assert_int_equal(count_entries("50%p"), 1);
  const char *words = scratch_read("words", NULL);
  const char *const expected[] = {
      "--nvtx-include\nsolve/\n", "--clock-control\nnone\n", "\n50%%p/",
      "\n--backend=cuda\n",       "\n--eta=0.5\n",           "\n--trace=true\n",
      "\n--normalize=true\n",     "\nmy $(scene).txt\n"};
  for (int i = 0; i < 8; i++) assert_contains(words, expected[i]);
  assert_contains(strstr(words, "--set=full\n"), "sheaf\nsolve\n");
}

static void nsys_is_found_in_the_toolkit(void **state) {
  (void)state;
  install_tool("cuda/bin/nsys", "echo new >$2");
  const char *program = program_under_test();
  assert_exit(run_program("env", "PATH=/nowhere", "CUDA_HOME=cuda", program, "profile", "a.txt",
                          "--tool=nsys"),
              0);
  assert_true(path_exists("sheaf-profile.nsys-rep"));
  assert_contains(scratch_read("words", NULL), "--capture-range=nvtx\n--nvtx-capture=solve\n");
  const Outcome missing = run_program("env", "PATH=/nowhere", "CUDA_HOME=cuda", program, "profile",
                                      "a.txt", "--tool=ncu");
  assert_exit(missing, 2);
  assert_contains(missing.err, "ncu was not found. Install Nsight Compute");
}

static void a_failure_is_explained_and_the_old_report_kept(void **state) {
  (void)state;
  const char *const cases[][2] = {
      {"echo '==ERROR== ERR_NVGPUCTRPERM - no'; exit 1", "NVreg_RestrictProfilingToAdminUsers"},
      {"echo half >\"$report\"; echo 'its own words' >&2; exit 9", "its own words"},
      {"true", "wrote no report"},
      {"kill -KILL $$", "signal 9"},
  };
  const char *report = scratch_write("reports/old.ncu-rep", "old");
  for (int i = 0; i < 4; i++) {
    install_tool("bin/ncu", cases[i][0]);
    const Outcome outcome = run_sheaf("profile", "a.txt", "--tool=bin/ncu", "--trace-file", report);
    assert_exit(outcome, 1);
    assert_contains(outcome.err, cases[i][1]);
    assert_string_equal(scratch_read(report, NULL), "old");
    assert_int_equal(count_entries("reports"), 1);
  }
}

static void a_dry_run_prints_a_command_for_the_shell(void **state) {
  (void)state;
  assert_contains(run_sheaf("profile", "a `b`.txt", "--tool=nsys", "--dry-run").out,
                  " 'a `b`.txt'\n");
  assert_exit(run_sheaf("profile", "a.txt", "--tool=gprof"), 2);
  assert_exit(run_sheaf("profile", "a.txt", "--tool=ncu", "--dry-run", "--backend=cpu"), 2);
  assert_exit(run_sheaf("profile", SMALL_SCENE, "--dry-run"), 2);
}

int main(int argc, char **argv) {
  begin_tests(argc, argv);
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(ncu_watches_the_solve_and_leaves_the_clocks),
      cmocka_unit_test(nsys_is_found_in_the_toolkit),
      cmocka_unit_test(a_failure_is_explained_and_the_old_report_kept),
      cmocka_unit_test(a_dry_run_prints_a_command_for_the_shell),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
