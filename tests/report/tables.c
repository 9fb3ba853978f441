/* Reports on made-up logs whose figures can be worked out by hand. They run without gnuplot. */
#include "common/text.h"
#include "report/logs.h"

#include <string.h>

static const char TIMES[] = "s/tables/time-0.1pct.md";

static void times_are_those_of_the_first_step_at_each_target(void **state) {
  (void)state;
  for (int tick = 1; tick <= 9; tick++) add_log("s", made_log("p", "a", 1e-3 * tick));
  assert_int_equal(run_sheaf("report", "s"), 0);
  assert_holds("said", "gnuplot was not found");
  assert_holds("s/plots/gap-time-p.dat", "\n5 9\n10 0.5\n");
  assert_holds(TIMES, "| p | 25.0 [10.0, 40.0] |");
  assert_holds("s/tables/time-0.1pct-with-setup.md", "| 75.0 [30.0, 120] |");
  static const char *const MEDIANS[][2] = {{"1pct", "20.0"},
                                           {"0.01pct", "30.0"},
                                           {"tau0.1", "10.0"},
                                           {"tau0.01", "15.0"},
                                           {"tau0.001", "20.0"}};
  for (size_t i = 0; i < COUNT_OF(MEDIANS); i++)
    assert_holds(pool_text(&scratch_pool, "s/tables/time-%s.md", MEDIANS[i][0]),
                 pool_text(&scratch_pool, "| p | %s [", MEDIANS[i][1]));
  assert_holds("s/tables/iterations.md", "| 4 (5) |");
  assert_holds("s/tables/cg-iterations.md", "| 28 (35) |");
  assert_holds("s/tables/memory-device.md", "| 3.00 |");
  assert_holds("s/report.html", "f* is the sweep&#39;s own best");
}

static void speedups_refer_to_the_baseline(void **state) {
  (void)state;
  static const double TICKS[][2] = {{2, 8}, {1, 1}, {4, 2}};
  static const char *const LABELS[] = {"old: x", "new", "old: y"};
  for (int i = 0; i < 6; i++)
    add_log("s", made_log(i % 2 ? "q" : "p", LABELS[i / 2], TICKS[i / 2][i % 2]));
  assert_int_equal(run_sheaf("report", "s"), 0);
  assert_holds("said", "The winner is “new”");
  assert_holds("s/tables/speedup-0.1pct.md", "| new | **2.00×** | **8.00×** | 4.00× |");
  assert_int_equal(run_sheaf("report", "s", "--baseline", "old"), 0);
  assert_holds("s/tables/speedup-0.1pct.md", "| new | **2.00×** | **2.00×** | 2.00× |");
  assert_holds("s/plots/profile.dat", "# old: x\n1 0\n2 0\n2 50\n8 50\n8 100\n");
  assert_int_equal(run_sheaf("report", "s", "--baseline=none"), 2);
  assert_holds("said", "old: y");
  assert_int_equal(run_sheaf("report", "s", "--baselin=old"), 2);
  assert_holds("said", "did you mean '--baseline'?");
}

static void the_answer_claims_no_more_than_was_measured(void **state) {
  (void)state;
  for (int tick = 2; tick <= 4; tick++) {
    add_log("s", made_log("p", "a", tick));
    add_log("s", made_log("p", "b", tick + 1));
    add_log("t", changed(made_log("p", "a", tick), "{'environment': {'gpu': ''}}"));
    add_log("t", changed(made_log("p", "b", tick + 3), "{'environment': {'gpu': ''}}"));
  }
  assert_int_equal(run_sheaf("report", "s"), 0);
  assert_holds("said", "takes 1.33× as long, but no lead over it is beyond the noise.");
  assert_holds("said", "none failed or was disturbed.");
  assert_int_equal(run_sheaf("report", "t"), 0);
  assert_holds("said", "takes 2.00× as long.");
  assert_holds("said", "none failed.");
}

static void plots_set_like_beside_like(void **state) {
  (void)state;
  add_log("s", made_log("p", "iterative", 1));
  add_log("s", changed(made_log("q", "direct", 1),
                       "{'options': {'linear_solver': 'dense_schur'}, 'phases':"
                       " [{'name': 'cost', 'seconds': 3}, {'name': 'cg', 'seconds': 1}]}"));
  assert_int_equal(run_sheaf("report", "s"), 0);
  assert_holds("s/plots/cg-iterations.dat", "iterative (jacobi)");
  assert_lacks("s/plots/cg-iterations.dat", "direct");
  assert_holds("s/plots/phases-p.dat", "row; cg; cost; other");
  assert_holds("s/plots/phases-q.dat", "row; cg; cost; other");
}

static void a_killed_reports_files_are_cleared_away(void **state) {
  (void)state;
  add_log("s", made_log("p", "a", 1e-3));
  assert_true(make_folders("s/.report-a1B2c3/plots", NULL));
  assert_true(make_folders("s/.report-drafts-of-mine", NULL));
  assert_int_equal(run_sheaf("report", "s"), 0);
  assert_false(path_exists("s/.report-a1B2c3"));
  assert_true(path_exists("s/.report-drafts-of-mine"));
}

static void failures_stay_visible_and_never_flatter(void **state) {
  (void)state;
  add_plan("s", "{'problems': ['p', 'q'], 'repeats': 3,"
                " 'configurations': ['steady', 'flaky', 'short', 'absent']}");
  for (int i = 0; i < 3; i++) {
    add_log("s", made_log("p", "steady", 1));
    add_log("s", changed(made_log("q", "steady", 1), "{'disturbed': ['too hot']}"));
    add_log("s",
            i ? made_log("p", "flaky", 1e-3 * i) : failed_log("p", "flaky", "crashed", "SEGV"));
    add_log("s", i ? failed_log("q", "flaky", "timeout", "60 s") : made_log("q", "flaky", 1e-3));
  }
  add_log("s", changed(made_log("p", "short", 1e-6), "{'verified_cost': 102}"));
  add_log("s", failed_log("q", "short", "unsupported", "no bf16"));
  assert_int_equal(run_sheaf("report", "s"), 0);
  assert_holds("said", "The winner is “steady”");
  assert_holds(TIMES, "| flaky | **10.0** [5.00, ∞] 2/3 | timed out 1/3 | – |");
  assert_holds(TIMES, "| short | not reached | unsupported | – |");
  assert_holds(TIMES, "| absent | missing | missing | – |");
  assert_holds(TIMES, "[5,000, 5,000] † |");
  static const char *const REASONS[] = {"1 of 3 crashed (SEGV)", "2 of 3 timed out (60 s)",
                                        "2 of 3 missing; 1 of 1 unsupported (no bf16)",
                                        "never reached 1%", "3 of 3 disturbed (too hot)"};
  for (size_t i = 0; i < COUNT_OF(REASONS); i++) {
    assert_holds("s/report.md", REASONS[i]);
    assert_holds("s/results.csv", REASONS[i]);
  }
}

static void a_false_cost_sets_no_record(void **state) {
  (void)state;
  add_log("s", made_log("p", "honest", 1e-3));
  add_log("s", changed(made_log("p", "boastful", 1e-3),
                       "{'final_cost': 1, 'verified_cost': 100.02, 'cost_mismatch': true}"));
  assert_int_equal(run_sheaf("report", "s"), 0);
  assert_holds(TIMES, "| honest | **5.00** |\n| boastful | 6.00 ‡ |");
  assert_holds("s/report.md", "logged 1, recomputed 100.02");
}

static void a_frozen_cost_is_the_measure_even_when_beaten(void **state) {
  (void)state;
  const char *row = strstr(
      contents(pool_text(&scratch_pool, "%s/datasets/best-costs.tsv", getenv("SHEAF_SOURCE"))),
      "\nladybug-49\t");
  assert_non_null(row);
  add_log("s", changed(made_log("p", "a", 1e-3),
                       pool_text(&scratch_pool, "{'problem': {'content_sha256': '%.64s'}}",
                                 row + strlen("\nladybug-49\t"))));
  assert_int_equal(run_sheaf("report", "s"), 0);
  assert_holds("said", "a run beat the frozen best known cost");
  assert_holds("s/tables/problems.md", "| 13344.2");
  assert_holds(TIMES, "| p | 1.00 |");
}

static void another_loss_is_another_problem(void **state) {
  (void)state;
  add_log("s", made_log("p", "plain", 1e-3));
  add_log("s", changed(made_log("p", "robust", 1e-3),
                       "{'options': {'loss': 'huber', 'loss_scale': 2}, 'final_cost': 50}"));
  assert_int_equal(run_sheaf("report", "s"), 0);
  assert_holds(TIMES, "| p | **5.00** | not planned |\n| p (huber 2) | not planned | **6.00** |");
  add_log("s", made_log("p", "slow", 2e-3));
  assert_int_equal(run_sheaf("report", "s", "--baseline=robust"), 0);
  assert_holds("said", "on 1 of 1 problem,");
  assert_holds("said", "compare them problem by problem");
  add_log("s", changed(made_log("p", "slow", 2e-3),
                       "{'options': {'loss': 'huber', 'loss_scale': 2}, 'final_cost': 50}"));
  assert_int_equal(run_sheaf("report", "s", "--baseline=slow"), 0);
  assert_holds("s/tables/ranking.md", "| plain | 1 of 1 | 1 | – | 2.00× |");
}

static void long_names_are_shortened_while_they_differ(void **state) {
  (void)state;
  static const char *const NAMES[] = {"/data/a.txt", "/x/b.txt", "/y/b.txt",
                                      "generated:street,cameras=7,seed=1"};
  for (size_t i = 0; i < COUNT_OF(NAMES); i++)
    add_log("s", changed(made_log(NAMES[i], "plain", 1e-3), "{'problem': {'cameras': 7}}"));
  assert_int_equal(run_sheaf("report", "s"), 0);
  assert_holds(TIMES, "| a.txt |");
  assert_holds(TIMES, "| b.txt (/y/b.txt) |");
  assert_holds(TIMES, "| generated street-7 |");
  assert_holds("s/results.csv", ",\"/data/a.txt\"\n");
}

static void hardware_is_never_pooled(void **state) {
  (void)state;
  add_log("s", made_log("p", "gpu", 1e-3));
  add_log("s", changed(made_log("p", "cpu", 3e-3), "{'environment': {'gpu': ''}}"));
  add_log("t", changed(made_log("p", "gpu", 2e-3), "{'environment': {'gpu': 'Card B'}}"));
  add_log("t", failed_log("p", "big", "out_of_memory", ""));
  assert_int_equal(run_sheaf("report", "s", "t", "./s", "--out", "o"), 0);
  assert_holds("o/tables/machine-1-time-0.1pct.md", "| gpu | **5.00** |\n| cpu | 15.0 |\n");
  assert_holds("o/tables/machine-2-time-0.1pct.md", "| gpu | **10.0** |\n| big | out of memory |");
  assert_int_equal(run_sheaf("report", "s", "--out", "o"), 0);
  assert_false(path_exists("o/tables/machine-1-time-0.1pct.md"));
}

static void shards_join_and_builds_stay_apart(void **state) {
  (void)state;
  static const char PLAN[] = "{'plan': 'x', 'problems': ['p', 'q'], 'configurations': ['a']}";
  add_plan("s", PLAN);
  add_plan("t", PLAN);
  add_log("s", made_log("p", "a", 1e-3));
  add_log("t", made_log("q", "a", 2e-3));
  add_log("u", changed(made_log("p", "a", 3e-3), "{'environment': {'build': 'other'}}"));
  assert_int_equal(run_sheaf("report", "s", "t", "u"), 0);
  assert_holds(TIMES, "| Problem | a (s) | a (u) |");
  assert_holds(TIMES, "| p | **5.00** | 15.0 |\n| q | **10.0** | not planned |");
  assert_lacks("said", "missing");
}

static void a_shard_without_samples_joins_the_others(void **state) {
  (void)state;
  static const char PLAN[] =
      "{'plan': 'x', 'build': 'b', 'problems': ['p', 'q'], 'configurations': ['a']}";
  add_plan("idle", PLAN);
  add_plan("s", PLAN);
  add_log("s", changed(made_log("p", "a", 1e-3), "{'environment': {'build': 'b'}}"));
  assert_int_equal(run_sheaf("report", "idle", "s", "--out", "s"), 0);
  assert_holds(TIMES, "| Problem | a |");
  assert_holds("said", "2 samples: 1 missing");
}

static void expect_refusal(const char *text, const char *message) {
  assert_true(save_file("s/runs/bad.json", text, strlen(text), NULL));
  assert_int_equal(run_sheaf("report", "s"), 2);
  assert_holds("said", message);
  assert_holds(TIMES, "| p | 5.00 |");
}

static void damaged_logs_are_named_and_nothing_is_lost(void **state) {
  (void)state;
  add_log("s", made_log("p", "a", 1e-3));
  assert_int_equal(run_sheaf("report", "s"), 0);
  expect_refusal("{\"format\": 1,\n\"status\": \"conv", "s/runs/bad.json:2: premature end");
  expect_refusal("{\n\"format\": 2}", "bad.json:2: \"format\" is 2, from a newer Sheaf");
  expect_refusal("[]", "bad.json:1: \"format\" is missing");
  expect_refusal("{\"format\": 1,\n\n\"status\": \"fine\"}", "bad.json:3: \"status\"");
#define START                                                                                      \
  "{\"format\": 1, \"status\": \"converged\", \"problem\": {\"name\": \"p\"},\n"                   \
  "\"initial_cost\": 2, \"final_cost\": 1,\n"
  expect_refusal(START "\"seconds\": {\n\"solve\": \"1,5\"}}",
                 "bad.json:4: \"seconds.solve\" must");
  expect_refusal(START "\"seconds\": {\"solve\": 1}, \"iterations\": [\n"
                       "{\"cost\": 2, \"seconds\": 0},\n{\"seconds\": 1}]}",
                 "bad.json:5: \"iterations.cost\" is missing");
  assert_int_equal(run_sheaf("report", "s/runs"), 2);
  assert_int_equal(run_sheaf("report", "nowhere"), 2);
}

static void a_sweep_without_results_still_reports(void **state) {
  (void)state;
  add_plan("s", "{'problems': ['p'], 'configurations': ['a'], 'repeats': 2}");
  assert_int_equal(run_sheaf("report", "s"), 0);
  assert_holds("said", "2 missing");
}

static void hostile_names_stay_text(void **state) {
  (void)state;
  add_hostile_sweep("s");
  assert_int_equal(run_sheaf("report", "s"), 0);
  assert_lacks("s/report.html", "<script");
  assert_holds("s/report.html", "<h1>=1+1 | x_y _z_ &#60;script&#62;");
  assert_holds(TIMES, "| \\=1+1 \\| x_y \\_z\\_ \\<script>alert(1)\\</script> |");
  assert_holds(TIMES, "| two lines    \\& \\\\input{ran} \\#1");
  assert_holds(TIMES, "| \\[é中ð]\\(x) ");
  assert_holds("s/results.csv", ",\"'=1+1 | ");
  assert_holds("s/results.csv", ",\"\"\"; system('touch ran'); \"\" 5%");
  assert_holds("s/tables/published-ceres-cgnr.md", "| 22575240 | 82.55 | 168.7 | 6 | 6, 6, 6, 23,");
}

int main(void) {
  setenv("PATH", "/nowhere", 1);
  const struct CMUnitTest tests[] = {
      scratch_test(times_are_those_of_the_first_step_at_each_target),
      scratch_test(speedups_refer_to_the_baseline),
      scratch_test(the_answer_claims_no_more_than_was_measured),
      scratch_test(plots_set_like_beside_like),
      scratch_test(a_killed_reports_files_are_cleared_away),
      scratch_test(failures_stay_visible_and_never_flatter),
      scratch_test(a_false_cost_sets_no_record),
      scratch_test(a_frozen_cost_is_the_measure_even_when_beaten),
      scratch_test(another_loss_is_another_problem),
      scratch_test(long_names_are_shortened_while_they_differ),
      scratch_test(hardware_is_never_pooled),
      scratch_test(shards_join_and_builds_stay_apart),
      scratch_test(a_shard_without_samples_joins_the_others),
      scratch_test(damaged_logs_are_named_and_nothing_is_lost),
      scratch_test(a_sweep_without_results_still_reports),
      scratch_test(hostile_names_stay_text),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
