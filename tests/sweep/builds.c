/* `sheaf compare --plan`. Scripts stand in for the builds, so that no verdict hangs on a clock. */
#include "sweep/sweeps.h"

/* Its nth solve takes `microseconds`, a shell expression of n and of the configuration's steps. */
static void write_build(const char *name, const char *microseconds) {
  write_script(name, pool_text(&scratch_pool,
                               "printf %s >>calls\nn=$(wc -c <calls)\nsteps=${3#*=}\n"
                               "for log; do :; done\n"
                               "echo '{\"status\": \"converged\", \"initial_cost\": 12.5,"
                               " \"final_cost\": 2, \"seconds\": {\"solve\": '$((%s))'e-6}}'"
                               " >\"$log\"\n",
                               name, microseconds));
}

static int compare(const char *base, const char *new, char *flag) {
  write_problem_and_peer();
  write_file("calls", "");
  write_file("p.ini", "[sweep]\nproblems = one.txt\nnum_iterations = 1 2\nbackend = cpu\n");
  write_build("b", base);
  write_build("n", new);
  return run_sheaf("compare", "--plan=p.ini", "--base=b", "--new=./n", "--out=c", flag);
}

#define QUIET "(10000 + n * 37 % 101)"
#define NOISY "(10000 + (steps - 1) * (n * n * 7919 % 1201) + n % 7)"

static void builds_take_turns_and_an_equal_one_passes(void **state) {
  (void)state;
  assert_int_equal(compare(QUIET, QUIET, NULL), 0);
  assert_string_equal(contents("calls"), "bbnnbbnnnbnbbnbnnbnbbnbnnbnb");
  assert_holds("c/junit.xml", "tests=\"2\" failures=\"0\" errors=\"0\"");
  assert_int_equal(run_sheaf("compare", "c/base", "c/new"), 0);
  assert_int_equal(compare(QUIET, QUIET, NULL), 0);
  assert_string_equal(contents("calls"), "");
  assert_int_equal(compare(QUIET, QUIET "+1", NULL), 2);
  assert_holds("said", "another build");
}

static void only_an_unsure_cell_gets_more_samples(void **state) {
  (void)state;
  assert_int_equal(compare(NOISY, NOISY, "--max-repeats=6"), 3);
  assert_int_equal(compare(NOISY, NOISY, NULL), 0);
  assert_int_equal(count_like("c/new/runs/*iterations-1_*"), 6);
  assert_true(count_like("c/new/runs/*iterations-2_*") >= 12);
}

static void a_slow_cell_is_caught_and_named(void **state) {
  (void)state;
  assert_int_equal(compare(QUIET, QUIET " + (steps - 1) * 500", NULL), 1);
  assert_holds("said", "1 regressed, 0 inconclusive, 1 passed");
  assert_holds("c/compare.md", "./n profile one.txt --num_iterations=2 --backend=cpu");
}

static void a_build_that_fails_is_a_regression(void **state) {
  (void)state;
  assert_int_equal(compare(QUIET, "1 / 0", NULL), 1);
  assert_holds("said", "newly failing");
  assert_int_equal(run_sheaf("compare", "--plan=p.ini", "--base=b", "--new=absent", "--out=d"), 2);
}

static void a_base_that_never_runs_proves_nothing(void **state) {
  (void)state;
  assert_int_equal(compare("1 / 0", QUIET, NULL), 3);
  assert_holds("said", "No cell has results under both builds.");
  assert_holds("c/junit.xml", "errors=\"1\"");
  remove_tree("c");
  assert_int_equal(compare(QUIET " / (steps - 1)", QUIET, NULL), 0);
  assert_holds("said", "works now, and did not before");
  assert_int_equal(compare(QUIET, QUIET, "--treshold=3"), 2);
  assert_holds("said", "did you mean '--threshold'?");
}

static void the_real_build_agrees_with_itself(void **state) {
  (void)state;
  char *sheaf = getenv("SHEAF_PROGRAM");
  write_file("p.ini", "[sweep]\nproblems = " TINY "1\nnum_iterations = 3\nnum_threads = 1\n");
  assert_int_equal(run_sheaf("compare", "--plan=p.ini", "--base", sheaf, "--new", sheaf, "--out=c",
                             "--threshold=10000", "--setup-threshold=10000"),
                   0);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      scratch_test(builds_take_turns_and_an_equal_one_passes),
      scratch_test(only_an_unsure_cell_gets_more_samples),
      scratch_test(a_slow_cell_is_caught_and_named),
      scratch_test(a_build_that_fails_is_a_regression),
      scratch_test(a_base_that_never_runs_proves_nothing),
      scratch_test(the_real_build_agrees_with_itself),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
