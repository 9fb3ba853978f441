#include "common/text.h"
#include "program/solving.h"

#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define run_profile(...) run_sheaf("profile", "--log", "run.json", __VA_ARGS__)

typedef struct Slices {
  double count, seconds;
} Slices;

static Slices slices_named(const json_t *trace, const char *name) {
  Slices slices = {0};
  double ends[4] = {0};
  const json_t *events = member(trace, "traceEvents");
  for (size_t i = 0; i < json_array_size(events); i++) {
    const json_t *event = json_array_get(events, i);
    if (strcmp(text_in(event, "ph"), "X") != 0) continue;
    const int track = (int)number_in(event, "tid");
    assert_in_range(track, 1, 3);
    assert_true(number_in(event, "ts") >= ends[track] - 1e-4 && number_in(event, "dur") >= 0);
    ends[track] = number_in(event, "ts") + number_in(event, "dur");
    if (!strcmp(text_in(event, "name"), name))
      slices.count++, slices.seconds += 1e-6 * number_in(event, "dur");
  }
  return slices;
}

/* A row ends with the rate in GB/s and its share of the peak. */
static void check_row(const char *table, const json_t *phase) {
  const double rate = number_in(phase, "bytes") / number_in(phase, "seconds") / 1e9;
  const double peak = strtod(strstr(table, "Peak bandwidth") + strlen("Peak bandwidth"), NULL);
  char start[64];
  snprintf(start, sizeof start, "\n%s  ", text_in(phase, "name"));
  assert_contains(table, start);
  char *rest = strchr(strstr(table, start) + 1, '\n') - 18;
  assert_near(strtod(rest, &rest), rate, 0.051);
  assert_near(strtod(rest, NULL), 100 * rate / peak, 0.051 + 5.1 * rate / (peak * peak));
}

static void the_table_and_the_trace_agree_with_the_log(void **state) {
  (void)state;
  const Outcome outcome = run_profile(SMALL_SCENE, "--backend", backend);
  const json_t *log = log_after(outcome), *trace = must_load("sheaf-profile.json");
  assert_contains(outcome.out, "Peak bandwidth");
  const json_t *phases = member(log, "phases");
  double bytes = 0;
  for (size_t i = 0; i < json_array_size(phases); i++) {
    const json_t *phase = json_array_get(phases, i);
    const Slices slices = slices_named(trace, text_in(phase, "name"));
    assert_near(slices.count, number_in(phase, "calls"), 0);
    assert_near(slices.seconds, number_in(phase, "seconds"), 0.01 * slices.seconds + 1e-6);
    if (slices.count > 0) check_row(outcome.out, phase);
    bytes += number_in(phase, "bytes");
  }
  assert_true(bytes > 0);
  assert_near(slices_named(trace, "iteration 1").count, 1, 0);
  assert_near(slices_named(trace, "setup").seconds, number_in(log, "seconds.setup"), 1e-8);

  /* Neither the warm-up nor the tracing changes the steps. */
  const json_t *plain = solved(SMALL_SCENE);
  assert_near(number_in(log, "initial_cost"), number_in(plain, "initial_cost"), 0);
  assert_near(number_in(log, "final_cost"), number_in(plain, "final_cost"), 1e-6);
}

static void a_solves_log_is_replayed_and_flags_override_it(void **state) {
  (void)state;
  assert_exit(run_sheaf("datasets", "convert", SMALL_SCENE, "./-a b.txt"), 0);
  assert_exit(run_solve("--log=first.json", "--loss=cauchy", "--eta=0.03", "--num-iterations=3",
                        "--normalize", "--point-sigma=0.1", "--", "-a b.txt"),
              0);
  const json_t *first = must_load("first.json");
  const json_t *again = log_after(run_profile("--replay", "first.json", "--num-iterations=2"));
  assert_true(json_equal(member(first, "problem"), member(again, "problem")));
  assert_near(number_in(again, "initial_cost"), number_in(first, "initial_cost"), 0);
  assert_near(number_in(again, "options.eta"), 0.03, 0);
  assert_near(number_in(again, "options.num_iterations"), 2, 0);

  scratch_write("-a b.txt", SAMPLE_BAL);
  assert_contains(run_profile("--replay", "first.json").err, "is not the problem that first.json");
}

static void a_cell_of_a_sweep_is_replayed(void **state) {
  (void)state;
  char *plan = text_format("[sweep]\nproblems = \"" SMALL_SCENE "\"\nrepeats = 1\n"
                           "[one]\nbackend = %s\nloss = huber\nnormalize = true\n",
                           backend);
  assert_exit(run_sheaf("sweep", scratch_write("plan.ini", plan), "--out", "swept"), 0);
  free(plan);
  glob_t logs;
  assert_int_equal(glob("swept/runs/*.json", 0, NULL, &logs), 0);
  const json_t *sample = must_load(logs.gl_pathv[0]);
  const json_t *again = log_after(run_profile("--replay", logs.gl_pathv[0]));
  globfree(&logs);
  assert_string_equal(text_in(again, "problem.preparation"), "normalize=true");
  assert_near(number_in(again, "final_cost"), number_in(sample, "final_cost"), 1e-6);
}

static void what_cannot_be_replayed_is_refused(void **state) {
  (void)state;
  const char *const cases[][2] = {
      {"{\n\"problem\": ", "bad.json:2"},
      {"[]", "no run log"},
      {"{\"solver\": \"ceres\"}", "a run of ceres"},
      {"{\"problem\": {\"name\": \"x\"}, \"options_given\": {\"eta\": []}}", "bad.json: eta"},
  };
  for (int i = 0; i < 4; i++) {
    const Outcome outcome = run_profile("--replay", scratch_write("bad.json", cases[i][0]));
    assert_exit(outcome, 2);
    assert_contains(outcome.err, cases[i][1]);
  }
  assert_contains(run_profile("--replay", ".").err, "is a folder");
  assert_contains(run_profile("--repaly", "x").err, "did you mean 'replay'");
  scratch_write("input.txt", SAMPLE_BAL);
  assert_exit(run_profile("input.txt", "--trace-file", "./input.txt"), 2);
  assert_string_equal(scratch_read("input.txt", NULL), SAMPLE_BAL);
}

int main(int argc, char **argv) {
  if (!begin_tests(argc, argv)) return EXIT_SKIPPED;
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(the_table_and_the_trace_agree_with_the_log),
      cmocka_unit_test(a_solves_log_is_replayed_and_flags_override_it),
      cmocka_unit_test(a_cell_of_a_sweep_is_replayed),
      cmocka_unit_test(what_cannot_be_replayed_is_refused),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
