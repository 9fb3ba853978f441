/* The protocol of docs/peers.md. */
#include "report/run.h"
#include "sweep/sweeps.h"

#include <string.h>

/* The one sample of a peer with this script, under these keys. */
static Run sample_of(const char *script, const char *keys) {
  write_problem_and_peer();
  write_script("peer", script);
  write_file("p.ini", pool_text(&scratch_pool,
                                "[sweep]\nproblems = one.txt\nrepeats = 1\nwarmup = none\n"
                                "[mine]\nbackend = cpu\n" PEER "%s\n",
                                keys));
  remove_tree("s");
  const int status = run_sheaf("sweep", "p.ini", "--out=s");
  Run run;
  assert_int_equal(count_like("s/runs/*"), 1);
  assert_true(run_load(paths_like("s/runs/*")[0], &run, NULL));
  pool_adopt(&scratch_pool, &run.pool);
  assert_int_equal(status, !run.usable);
  return run;
}

static void the_least_answer_is_completed(void **state) {
  (void)state;
  const Run run = sample_of(ANSWER_OUTPUT ANSWER_LOG, "");
  assert_true(run.usable && !run.cost_mismatch && run.host_bytes > 0 && *run.hardware.cpu);
  assert_string_equal(run.solver, "mine");
  assert_true(run.initial_cost == 12.5 && run.final_cost == 2 && run.observations == 1);
  assert_true(run.step_count == 2 && run.steps[1].cost == 2 && run.steps[1].seconds == 0.5);
}

static void the_cost_is_recomputed_from_the_true_problem(void **state) {
  (void)state;
  /* Huber: (2 * 2 - 1) / 2 */
  Run run = sample_of(ANSWER_OUTPUT ANSWER_LOG, "\nloss = huber");
  assert_true(run.cost_mismatch && run.claimed_cost == 2 && run.final_cost == 1.5);
  assert_holds("said", "cost mismatch");
  /* It moves the observation to suit its answer, in the output and in the input. */
  run = sample_of("sed -i 's/3 4/0 2/' \"$1\"; cp \"$1\" \"$3\"\n" ANSWER_LOG, "");
  assert_true(run.cost_mismatch && run.final_cost == 12.5);
  run = sample_of(ANSWER_OUTPUT ANSWER_LOG
                  "sed -i 's/}}/}, \"iterations\": [{\"cost\": 1, \"seconds\": 0}]}/' \"$2\"\n",
                  "");
  assert_true(run.cost_mismatch && run.final_cost == 2);
}

static void each_failure_keeps_its_reason(void **state) {
  (void)state;
  static const char *const CASES[][4] = {
      {"echo 'no licence' >&2; exit 7\n", "", "failed", "exit status 7: no licence"},
      {"ulimit -c 0; kill -SEGV $$\n", "", "crashed", "signal 11"},
      {ANSWER_OUTPUT, "", "failed", "without a log"},
      {ANSWER_LOG, "", "failed", "no refined problem"},
      {ANSWER_OUTPUT ANSWER_LOG "exit 1\n", "", "failed", "exit status 1"},
      {"echo '{\"status\":' >\"$2\"\n", "", "failed", "its log:"},
      {"echo '[]' >\"$2\"\n", "", "failed", "not a JSON object"},
      {"echo '{\"status\": \"fine\"}' >\"$2\"\n", "", "failed", "not a known status"},
      {"echo '{\"status\": \"converged\"}' >\"$2\"\n" ANSWER_OUTPUT, "", "failed", "final_cost"},
      {"echo '0 0 0' >\"$3\"\n" ANSWER_LOG, "", "failed", "cameras and points"},
      {ANSWER_OUTPUT ANSWER_LOG, "\nconstant = points", "failed", "constant = points"},
      {"echo '{\"status\": \"out_of_memory\", \"reason\": \"9 GB\"}' >\"$2\"; exit 1\n", "",
       "out_of_memory", "9 GB"},
  };
  for (size_t i = 0; i < COUNT_OF(CASES); i++) {
    const Run run = sample_of(CASES[i][0], CASES[i][1]);
    if (strcmp(run.status, CASES[i][2]) != 0 || !strstr(run.reason, CASES[i][3]))
      fail_msg("%sgave %s: %s", CASES[i][0], run.status, run.reason);
  }
}

static void placeholders_are_filled(void **state) {
  (void)state;
  sample_of("shift 3; printf '<%s>' \"$@\" >calls\n",
            " -n={num_iterations} 'a {mode}' {{log} {options}\npeer.mode = fast\nnormalize = true");
  assert_string_equal(contents("calls"), "<-n=100><a fast><{log}><--backend=cpu><--mode=fast>");
}

static void a_peer_that_is_absent_is_unsupported(void **state) {
  (void)state;
  write_problem_and_peer();
  write_file("p.ini", "[sweep]\nproblems = one.txt\nrepeats = 2\n[a]\n" PEER "\n"
                      "[b]\nsolver = ceres\nprogram = ./absent\n");
  assert_int_equal(run_sheaf("sweep", "p.ini", "--out=s"), 0);
  assert_holds("said", "./absent was not found");
  assert_holds("said", "2 with a result, 0 failed, 2 unsupported");
}

static void ceres_reaches_its_gap_to_the_frozen_cost(void **state) {
  (void)state;
  const char *problem = test_data("data/bal/problem-49-7776-pre.txt.bz2");
  if (!problem || !path_exists(pool_text(&scratch_pool, "%s-ceres", getenv("SHEAF_PROGRAM"))))
    skip();
  write_file("p.ini", pool_text(&scratch_pool,
                                "[sweep]\nproblems = \"%s\"\nrepeats = 1\nwarmup = none\n"
                                "target_gap = 2%%\nsolver = ceres\n",
                                problem));
  assert_int_equal(run_sheaf("sweep", "p.ini", "--out=s"), 0);
  Run run;
  assert_true(run_load(paths_like("s/runs/*")[0], &run, NULL));
  assert_string_equal(run.status, "target_reached");
  assert_false(run.cost_mismatch);
  assert_true(run.final_cost <= 1.02 * 13344.244);
  assert_true(run.steps[run.step_count - 2].cost > 1.02 * 13344.244);
  pool_free(&run.pool);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      scratch_test(the_least_answer_is_completed),
      scratch_test(the_cost_is_recomputed_from_the_true_problem),
      scratch_test(each_failure_keeps_its_reason),
      scratch_test(placeholders_are_filled),
      scratch_test(a_peer_that_is_absent_is_unsupported),
      scratch_test(ceres_reaches_its_gap_to_the_frozen_cost),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
