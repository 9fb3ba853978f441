/* Sweeps that are killed, or that meet another. */
#include "common/clock.h"
#include "common/text.h"
#include "report/folder.h"
#include "sweep/sweeps.h"

#include <signal.h>
#include <string.h>
#include <unistd.h>

/* Notes the logs that are new, and checks that the others are as they were. */
static void check_kept(json_t *seen) {
  for (char **path = paths_like("s/runs/*"); *path; path++) {
    const char *text = contents(*path);
    if (!json_object_get(seen, *path)) json_object_set_new(seen, *path, json_string(text));
    assert_string_equal(text, json_text_at(seen, *path, ""));
  }
  assert_int_equal(count_like("s/runs/*"), json_object_size(seen));
}

static void assert_complete(size_t count) {
  Folder folder;
  assert_true(folder_load("s", &folder, NULL));
  assert_int_equal(folder.run_count, count);
  for (size_t i = 0; i < count; i++) assert_true(folder.runs[i].usable);
  folder_free(&folder);
  assert_int_equal(count_like("s/runs/.[!.]*") + count_like("s/.work/*/"), 0);
}

/* The repeats grow with the folder, so that there is work left on a machine of any speed. Every
 * other kill waits for a new sample first, so that a slow one gets on too. */
static void fifty_kills_lose_nothing(void **state) {
  (void)state;
  write_file("p.ini", "[sweep]\nproblems = " TINY "1\nbackend = cpu\nwarmup = none\n"
                      "num_iterations = 1 2\n");
  json_t *seen = json_object();
  uint64_t random = 1;
  size_t repeats = 0;
  char *flag = NULL;
  for (int kills = 0; kills < 50;) {
    const size_t before = json_object_size(seen);
    repeats = before / 2 + 4;
    flag = pool_text(&scratch_pool, "--repeats=%zu", repeats);
    const pid_t sweep = start_sheaf("said", "sweep", "p.ini", "--out=s", flag);
    await(kills % 2 == 0 || count_like("s/runs/*") > before);
    sleep_seconds(0.03 * test_uniform(&random));
    kill(kills % 3 ? sweep : -sweep, SIGKILL);
    const int status = finish(sweep);
    assert_true(status == 0 || status == 128 + SIGKILL);
    kills += status != 0;
    check_kept(seen);
  }
  assert_int_equal(run_sheaf("sweep", "p.ini", "--out=s", flag), 0);
  check_kept(seen);
  assert_complete(2 * repeats);
  json_decref(seen);
}

static void two_sweeps_take_each_sample_once(void **state) {
  (void)state;
  write_problem_and_peer();
  write_file("two.txt", contents("one.txt"));
  write_script("peer", "until [ -e go ]; do sleep 0.01; done\n"
                       "printf x >>calls\n" ANSWER_OUTPUT ANSWER_LOG);
  write_file("p.ini", "[sweep]\nproblems = one.txt two.txt\nwarmup = none\n" PEER);
  const pid_t first = start_sheaf("first", "sweep", "p.ini", "--out=s");
  const pid_t second = start_sheaf("second", "sweep", "p.ini", "--out=s");
  await(strstr(contents("first"), "waiting for") || strstr(contents("second"), "waiting for"));
  write_file("go", "");
  assert_int_equal(finish(first), 0);
  assert_int_equal(finish(second), 0);
  assert_string_equal(contents("calls"), "xxxxxxxxxx");
  assert_complete(10);
}

/* The peer, its child, and an orphan in a session of its own: none heeds SIGTERM. */
static void write_stubborn_peer(const char *ending) {
  write_problem_and_peer();
  write_script("peer", pool_text(&scratch_pool,
                                 "trap '' TERM INT HUP\nsleep 600 &\necho $$ $! >draft\n"
                                 "(setsid sleep 600 & echo $! >>draft)\nmv draft pids\n%s",
                                 ending));
  unlink("pids");
}

static bool all_have_ended(void) {
  char *rest = (char *)contents("pids");
  for (int i = 0; i < 3; i++) {
    const pid_t pid = (pid_t)strtol(rest, &rest, 10);
    assert_true(pid > 1);
    if (kill(pid, 0) == 0) return false;
  }
  return true;
}

static void no_child_outlives_its_sweep(void **state) {
  (void)state;
  write_file("p.ini", "[sweep]\nproblems = one.txt\nrepeats = 1\nwarmup = none\n" PEER);
  static const int SIGNALS[] = {SIGKILL, SIGINT, SIGTERM, SIGHUP};
  for (size_t i = 0; i < 2 * COUNT_OF(SIGNALS); i++) {
    write_stubborn_peer("wait\n");
    const pid_t sweep = start_sheaf("said", "sweep", "p.ini", "--out=s");
    await(path_exists("pids"));
    assert_false(all_have_ended());
    kill(i % 2 ? sweep : -sweep, SIGNALS[i / 2]);
    assert_int_equal(finish(sweep), 128 + SIGNALS[i / 2]);
    await(all_have_ended());
    assert_int_equal(count_like("s/runs/*"), 0);
  }
  write_stubborn_peer(ANSWER_OUTPUT ANSWER_LOG);
  assert_int_equal(run_sheaf("sweep", "p.ini", "--out=s"), 0);
  assert_true(all_have_ended());
}

static void a_timeout_is_kept_until_it_is_retried(void **state) {
  (void)state;
#define PLAN "[sweep]\nproblems = one.txt\nrepeats = 1\nwarmup = none\n" PEER "\ntimeout = "
  write_problem_and_peer();
  write_script("peer", "[ -e go ] || sleep 600\n" ANSWER_OUTPUT ANSWER_LOG);
  write_file("p.ini", PLAN "0.1");
  assert_int_equal(run_sheaf("sweep", "p.ini", "--out=s"), 1);
  assert_holds(paths_like("s/runs/*")[0], "\"status\":\"timeout\"");
  write_file("go", "");
  assert_int_equal(run_sheaf("sweep", "p.ini", "--out=s"), 1);
  write_file("p.ini", PLAN "600");
  assert_int_equal(run_sheaf("sweep", "p.ini", "--out=s"), 2);
  assert_int_equal(run_sheaf("sweep", "p.ini", "--out=s", "--retry"), 0);
  assert_complete(1);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      scratch_test(fifty_kills_lose_nothing),
      scratch_test(two_sweeps_take_each_sample_once),
      scratch_test(no_child_outlives_its_sweep),
      scratch_test(a_timeout_is_kept_until_it_is_retried),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
