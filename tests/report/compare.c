/* The regression gate on made-up logs. */
#include "compare/gate.h"
#include "report/logs.h"

#include <math.h>
#include <unistd.h>

static const char *add_samples(const char *folder, const char *label, int count, double scale,
                               double noise, const char *changes) {
  static uint64_t random = 1;
  const char *path = NULL;
  for (int i = 0; i < count; i++) {
    const double tick = 1e-3 * scale * exp(noise * test_normal(&random));
    path = add_log(folder, changed(made_log("my problem", label, tick), changes));
  }
  return path;
}

/* Compares five quiet samples of "new" with those of "base". */
static int verdict_after(double scale, const char *changes) {
  remove_tree("new");
  if (!path_exists("base")) add_samples("base", "a", 5, 1, 0.005, "{}");
  add_samples("new", "a", 5, scale, 0.005, changes);
  return run_sheaf("compare", "base", "new");
}

static void equal_and_faster_builds_pass(void **state) {
  (void)state;
  assert_int_equal(verdict_after(1, "{}"), 0);
  assert_holds("new/junit.xml", "tests=\"1\" failures=\"0\" errors=\"0\"");
  assert_int_equal(verdict_after(1.01, "{'final_cost': 100.00001}"), 0);
  assert_int_equal(verdict_after(0.5, "{'final_cost': 99, 'peak_device_bytes': 1}"), 0);
}

static void a_slowdown_names_its_phase_and_the_profile(void **state) {
  (void)state;
  assert_int_equal(verdict_after(1.06, "{}"), 1);
  assert_holds("said", "the phase that slowed most is cg");
  assert_holds("said", " sheaf profile 'my problem' --precision=fp32\n");
  assert_holds("new/compare.md", "| **regression** | my problem | a |");
  assert_holds("new/junit.xml", "<failure type=\"regression\" message=\"the solve is ");
  assert_int_equal(verdict_after(1, "{'seconds': {'setup': 0.02}}"), 1);
  assert_holds("said", "the phase that slowed is the set-up");
}

static void what_has_no_noise_is_checked_exactly(void **state) {
  (void)state;
  assert_int_equal(verdict_after(0.5, "{'verified_cost': 100.001}"), 1);
  assert_holds("said", "the final cost rose from 100 to 100.001");
  assert_int_equal(verdict_after(1, "{'peak_device_bytes': 3000001}"), 1);
  assert_int_equal(run_sheaf("compare", "base", "new", "--count-tolerance", "1%"), 0);
  assert_int_equal(verdict_after(1, "{'cost_mismatch': true, 'verified_cost': 100}"), 1);
  assert_int_equal(verdict_after(1, "{'iterations': [{'cost': 1000, 'seconds': 0},"
                                    " {'cost': 100, 'seconds': 0, 'linear_iterations': 36}]}"),
                   1);
  assert_holds("said", "CG iterations rose from 35 to 36");
}

static void missing_and_failing_cells_never_pass(void **state) {
  (void)state;
  assert_int_equal(verdict_after(1, "{'status': 'unsupported'}"), 1);
  assert_int_equal(verdict_after(1, "{'problem': {'content_sha256': 'other'}}"), 3);
  assert_int_equal(verdict_after(1, "{'disturbed': ['too hot']}"), 3);
  assert_int_equal(verdict_after(1, "{}"), 0);
  const char *crash = add_log("new", failed_log("my problem", "a", "crashed", "<SEGV>"));
  assert_int_equal(run_sheaf("compare", "base", "new"), 1);
  assert_holds("new/junit.xml", "newly failing: 1 of 6 crashed (&#60;SEGV&#62;)");
  unlink(crash);
  add_plan("new", "{'problems': ['my problem'], 'configurations': ['a'], 'repeats': 6}");
  assert_int_equal(run_sheaf("compare", "base", "new"), 3);
  unlink("new/sweep.json");
  add_samples("base", "b", 5, 1, 0.005, "{}");
  assert_int_equal(run_sheaf("compare", "base", "new"), 3);
  assert_holds("said", "missing from the new sweep");
  add_log("none", failed_log("p", "a", "unsupported", ""));
  assert_int_equal(run_sheaf("compare", "none", "none"), 3);
  assert_holds("none/junit.xml", "errors=\"1\"");
}

static void other_hardware_is_refused(void **state) {
  (void)state;
  assert_int_equal(verdict_after(1, "{'environment': {'gpu': 'Card B'}}"), 2);
  assert_holds("said", "different hardware");
  assert_false(path_exists("new/junit.xml"));
}

static void noise_is_inconclusive_but_hides_no_gross_slowdown(void **state) {
  (void)state;
  for (char label[] = "a"; *label < 'k'; ++*label) {
    add_samples("base", label, 5, 1, 0.1, "{}");
    add_samples("same", label, 5, 1, 0.1, "{}");
    add_samples("slow", label, 5, *label == 'c' ? 3 : 1, 0.1, "{}");
  }
  assert_int_equal(run_sheaf("compare", "base", "same"), 3);
  assert_int_equal(run_sheaf("compare", "base", "slow"), 1);
  assert_holds("said", "1 regressed");
}

static void many_cells_need_stronger_evidence(void **state) {
  (void)state;
  /* One pair of 49 is out of order: p = 2 / C(14, 7) = 5.8e-4. */
  double base[] = {0, 0.01, 0.02, 0.03, 0.04, 0.05, 0.09};
  double new[] = {0.08, 0.1, 0.11, 0.12, 0.13, 0.14, 0.15};
  double *const logs[] = {base, new};
  const size_t counts[] = {7, 7};
  Gate gate = {.thresholds = {0.05}, .cell_count = 4};
  assert_int_equal(judge_times(&gate, CLOCK_SOLVE, logs, counts).verdict, VERDICT_REGRESSION);
  gate.cell_count = 5;
  assert_int_equal(judge_times(&gate, CLOCK_SOLVE, logs, counts).verdict, VERDICT_INCONCLUSIVE);
  gate = (Gate){.thresholds = {0.05}, .cell_count = 1, .first_samples = 6, .most_samples = 96};
  assert_int_equal(judge_times(&gate, CLOCK_SOLVE, logs, counts).verdict, VERDICT_INCONCLUSIVE);
}

static void calibration_tells_a_quiet_machine_from_a_noisy_one(void **state) {
  (void)state;
  add_samples("quiet", "a", 100, 1, 0.03, "{}");
  add_samples("quiet", "cut short", 5, 1, 0.3, "{}");
  assert_int_equal(run_sheaf("compare", "--calibrate", "quiet", "--trials=400", "--cells=4"), 0);
  assert_holds("said", "cut short is left out");
  add_samples("noisy", "a", 100, 1, 0.3, "{}");
  assert_int_equal(run_sheaf("compare", "--calibrate", "noisy", "--trials=50"), 1);
  add_samples("few", "a", 5, 1, 0.01, "{}");
  assert_int_equal(run_sheaf("compare", "--calibrate", "few"), 2);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      scratch_test(equal_and_faster_builds_pass),
      scratch_test(a_slowdown_names_its_phase_and_the_profile),
      scratch_test(what_has_no_noise_is_checked_exactly),
      scratch_test(missing_and_failing_cells_never_pass),
      scratch_test(other_hardware_is_refused),
      scratch_test(noise_is_inconclusive_but_hides_no_gross_slowdown),
      scratch_test(many_cells_need_stronger_evidence),
      scratch_test(calibration_tells_a_quiet_machine_from_a_noisy_one),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
