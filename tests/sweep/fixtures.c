/* The files of format-1/ were written by release 0.1, and must open in every later one. */
#include "sweep/plan.h"
#include "sweep/sweeps.h"

static char *fixture(const char *name) {
  return pool_text(&scratch_pool, "%s/tests/sweep/format-1/%s", getenv("SHEAF_SOURCE"), name);
}

static void the_folder_reports_and_compares(void **state) {
  (void)state;
  assert_int_equal(run_sheaf("report", fixture("results"), "--out=r"), 0);
  /* Iteration 2 is the first within 0.1% of the lowest cost, 251.15856. */
  assert_holds("r/tables/time-0.1pct.md", "| sheaf: cpu | **0.537** [0.501, 0.573] |\n"
                                          "| sheaf: cuda | unsupported |\n"
                                          "| ceres | 26.5 [21.5, 31.4] |\n");
  assert_holds("r/report.md", "over the baseline (ceres) is 49.3×");
  assert_int_equal(run_sheaf("compare", fixture("results"), fixture("results"), "--out=r"), 3);
  assert_holds("said", "2 inconclusive, 0 passed, 1 skipped");
}

static void the_run_log_reports(void **state) {
  (void)state;
  assert_true(make_folders("s/runs", NULL));
  write_file("s/runs/run.json", contents(fixture("run.json")));
  assert_int_equal(run_sheaf("report", "s"), 0);
  assert_holds("s/tables/final-cost.md", "249.47187");
  assert_holds("s/tables/solve-time.md", "0.741");
  assert_holds("s/tables/problems.md", "huber 1");
}

static void the_plan_means_what_its_sweep_recorded(void **state) {
  (void)state;
  Plan plan;
  assert_true(plan_load(&(PlanRequest){.name = fixture("plan.ini")}, &plan, NULL));
  json_t *record = load_json(fixture("results/sweep.json"), NULL);
  assert_true(plan.repeats == 2 && plan.warmup == WARMUP_PROBLEM && plan.timeout == 60);
  assert_int_equal(plan_cell_count(&plan), 3);
  for (size_t i = 0; i < plan.configuration_count; i++)
    assert_true(json_equal(
        plan.configurations[i].settings,
        json_object_get(json_object_get(record, "settings"), plan.configurations[i].label)));
  json_decref(record);
  plan_free(&plan);
}

int main(void) {
  unsetenv("PATH"); /* no gnuplot, which would take most of the time */
  const struct CMUnitTest tests[] = {scratch_test(the_folder_reports_and_compares),
                                     scratch_test(the_run_log_reports),
                                     scratch_test(the_plan_means_what_its_sweep_recorded)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
