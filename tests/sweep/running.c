/* What a sweep runs, in what order, and what it refuses to mix. */
#include "report/folder.h"
#include "sweep/schedule.h"
#include "sweep/sweeps.h"

#include <string.h>
#include <unistd.h>

#define THREE_PEERS "problems = one.txt\nrepeats = 3\n" PEER " {name}\npeer.name = a b c\n"
#define sweep(...) run_sheaf("sweep", "p.ini", "--out", __VA_ARGS__)

static const char *calls_of(char *folder, const char *plan) {
  write_file("calls", "");
  write_file("p.ini", plan);
  assert_int_equal(sweep(folder), 0);
  return contents("calls");
}

static void rounds_rotate_after_the_chosen_warm_up(void **state) {
  (void)state;
  write_problem_and_peer();
  assert_string_equal(calls_of("cell", "[sweep]\n" THREE_PEERS), "aabbccbcacab");
  assert_string_equal(calls_of("problem", "[sweep]\nwarmup = problem\n" THREE_PEERS), "aabcbcacab");
  assert_string_equal(calls_of("none", "[sweep]\nwarmup = none\n" THREE_PEERS), "abcbcacab");
  assert_int_equal(count_like("cell/runs/*"), 9);
}

static void only_missing_and_damaged_samples_are_taken(void **state) {
  (void)state;
  static const char PLAN[] = "[sweep]\nwarmup = none\n" THREE_PEERS;
  write_problem_and_peer();
  calls_of("s", PLAN);
  assert_string_equal(calls_of("s", PLAN), "");
  unlink(paths_like("s/runs/*-b_*_1.json")[0]);
  assert_int_equal(run_sheaf("compare", "s", "s"), 3);
  assert_int_equal(truncate(paths_like("s/runs/*-c_*_2.json")[0], 100), 0);
  assert_string_equal(calls_of("s", PLAN), "bc");
  assert_holds("said", "taken again");
  assert_int_equal(sweep("s", "--repeats=4"), 0);
  assert_string_equal(contents("calls"), "bcabc");
}

static void assert_refused(const char *cause) {
  const char *record = contents("s/sweep.json");
  assert_int_equal(sweep("s", "--repeats=1"), 2);
  assert_holds("said", cause);
  assert_string_equal(contents("s/sweep.json"), record);
}

static void nothing_else_is_mixed_in(void **state) {
  (void)state;
#define HEAD "[sweep]\nproblems = one.txt\nrepeats = 1\n[a]\nsolver = command\n"
#define COMMAND "command = sh peer {input} {log} {output}\n"
  write_problem_and_peer();
  calls_of("s", HEAD COMMAND);
  char *copy = "cp \"$SHEAF_PROGRAM\" other && echo >>other && ./other sweep p.ini --out s";
  assert_int_equal(run_words((char *[]){"sh", "-c", copy, NULL}), 2);
  assert_holds("said", "another build of sheaf");
  write_script("peer", ANSWER_OUTPUT ANSWER_LOG);
  assert_refused("another build of peer");
  write_problem_and_peer();
  write_file("one.txt", "1 1 1\n0 0 3 5\n0 0 0 0 0 0 1 0 0\n0 0 -1\n");
  assert_refused("one.txt changed");
  write_problem_and_peer();
  write_file("p.ini", HEAD COMMAND "eta = 0.5\n");
  assert_refused("other settings for 'a'");
  calls_of("s", "; only a comment and a group are new\n" HEAD COMMAND "[b]\n" PEER "\n");
  assert_int_equal(count_like("s/runs/*"), 2);
}

static void a_change_during_the_sweep_stops_it(void **state) {
  (void)state;
  write_problem_and_peer();
  write_script("peer", "sed -i 's/3 4/3 5/' one.txt\n" ANSWER_OUTPUT ANSWER_LOG);
  write_file("p.ini", "[sweep]\n" THREE_PEERS);
  assert_int_equal(sweep("s"), 2);
  assert_holds("said", "one.txt changed while the sweep ran");
  write_script("peer", "echo >>peer\n" ANSWER_OUTPUT ANSWER_LOG);
  assert_int_equal(sweep("s"), 2);
  assert_holds("said", "./peer changed while the sweep ran");
  assert_int_equal(count_like("s/runs/*"), 0);
}

static void a_sample_is_the_solve_that_it_names(void **state) {
  (void)state;
  write_file("p.ini", "[sweep]\nproblems = " TINY "1\nrepeats = 1\nnum_iterations = 3\n"
                      "[a]\nloss = huber\npoint_sigma = 0.01\n"
                      "[b]\nlinear_solver = cgnr\npreconditioner = schur_jacobi\n");
  assert_int_equal(sweep("s"), 0);
  assert_holds("said", "1 with a result, 0 failed, 1 unsupported");
  char *problem = TINY "1";
  assert_int_equal(run_sheaf("solve", problem, "--num_iterations=3", "--loss=huber",
                             "--point_sigma=0.01", "--log=alone.json"),
                   0);
  Run sample, alone;
  assert_true(run_load(paths_like("s/runs/*_a_*")[0], &sample, NULL));
  assert_true(run_load("alone.json", &alone, NULL));
  assert_true(same_objective(&sample.objective, &alone.objective));
  assert_true(sample.final_cost == alone.final_cost && sample.step_count == alone.step_count);
  pool_free(&sample.pool);
  pool_free(&alone.pool);
}

static void shards_share_out_whole_problems(void **state) {
  (void)state;
  write_file("p.ini", "[sweep]\nproblems = " TINY "1 " TINY "2 " TINY "3\nrepeats = 1\n"
                      "warmup = none\nnum_iterations = 1 2\n");
  assert_int_equal(sweep("s", "--shard", "2/2"), 0);
  assert_int_equal(count_like("s/runs/*"), 2);
  assert_int_equal(count_like("s/runs/*seed-2_*"), 2);
  assert_int_equal(
      run_words((char *[]){"env", "PATH=/nowhere", getenv("SHEAF_PROGRAM"), "report", "s", NULL}),
      0);
  assert_holds("s/tables/trouble.md", "missing");
  assert_int_equal(sweep("s", "--shard", "1/2"), 0);
  assert_int_equal(count_like("s/runs/*"), 6);
  assert_int_equal(sweep("s", "--shard", "0/2"), 2);
  assert_int_equal(sweep("s", "--devices", "63"), 2);
}

/* Below the command, which would refuse GPUs that are not there. Each peer holds its device, and
 * waits until the other device is at work too. */
static void each_device_runs_one_sample_at_a_time(void **state) {
  (void)state;
  write_problem_and_peer();
  write_file("two.txt", contents("one.txt"));
  write_script("peer", "mkdir \"busy-$CUDA_VISIBLE_DEVICES\" || exit\n"
                       "touch \"seen-$CUDA_VISIBLE_DEVICES\"\n"
                       "until [ -e seen-GPU-a ] && [ -e seen-GPU-c ]; do sleep 0.01; done\n"
                       "rmdir \"busy-$CUDA_VISIBLE_DEVICES\"\n" ANSWER_OUTPUT ANSWER_LOG);
  write_file("p.ini", "[sweep]\nproblems = one.txt two.txt\ntimeout = 60\nbackend = cpu\n" PEER);
  setenv("CUDA_VISIBLE_DEVICES", "GPU-a,GPU-b,GPU-c", 1);
  Plan plan;
  sheaf_error error;
  assert_true(plan_load(&(PlanRequest){.name = "p.ini"}, &plan, &error));
  Sweep *sweep = sweep_open(&(SweepRequest){.plan = &plan, .folder = "s"}, &error);
  Tally tally = {0};
  const Schedule schedule = {.shard = {1, 1}, .devices = {0, 2}, .device_count = 2, .quiet = true};
  assert_true(sweep && run_schedule(sweep, &plan, &schedule, &tally, &error));
  assert_int_equal(tally.samples[SAMPLE_USABLE], 10);
  char **logs = paths_like("s/runs/one*");
  const char *device = strstr(contents(logs[0]), "\"device\":2") ? "\"device\":2" : "\"device\":0";
  for (; *logs; logs++) assert_holds(*logs, device);
  sweep_close(sweep);
  plan_free(&plan);
}

static void hostile_names_stay_text(void **state) {
  (void)state;
  static const char NAME[] = "-a`touch ran` $(touch ran);%s%n <b>_'.txt";
  write_problem_and_peer();
  write_file(NAME, contents("one.txt"));
  write_file("p.ini", pool_text(&scratch_pool,
                                "[sweep]\nproblems = \"%s\"\nrepeats = 1\nwarmup = none\n"
                                "[=../../ran \"$(touch ran)\"]\nnum_iterations = 0\n"
                                "[b]\n" PEER " {word}\npeer.word = \"%s\"\n",
                                NAME, NAME));
  assert_int_equal(sweep("a $(touch ran)"), 0);
  assert_holds("said", "2 with a result");
  assert_holds("said", " report 'a $(touch ran)'\n");
  assert_string_equal(contents("calls"), NAME);
  Folder folder;
  assert_true(folder_load("a $(touch ran)", &folder, NULL));
  assert_string_equal(folder.runs[0].problem, NAME);
  assert_string_equal(folder.runs[0].label, "=../../ran \"$(touch ran)\"");
  folder_free(&folder);
  assert_int_equal(count_like("ran*") + count_like("*/ran*"), 0);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      scratch_test(rounds_rotate_after_the_chosen_warm_up),
      scratch_test(only_missing_and_damaged_samples_are_taken),
      scratch_test(nothing_else_is_mixed_in),
      scratch_test(a_change_during_the_sweep_stops_it),
      scratch_test(a_sample_is_the_solve_that_it_names),
      scratch_test(shards_share_out_whole_problems),
      scratch_test(hostile_names_stay_text),
      scratch_test(each_device_runs_one_sample_at_a_time),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
