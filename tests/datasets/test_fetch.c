/* The catalogue has no hash for final-93, so any problem of its sizes can stand in for it. */
#include "common/files.h"
#include "common/text.h"
#include "datasets/fetch.h"
#include "datasets/scene.h"
#include "datasets/server.h"
#include "formats/fixtures.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define FILE_NAME "final/problem-93-61203-pre.txt.bz2"
static const char *original, *download, *partial;
static Server server;

static const char *stand_in(const char *name, int cameras, int points, uint64_t seed) {
  Scene scene = scene_allocate(cameras, points, 0);
  for (int i = 0; i < 3000; i++) scene.points[i] = test_uniform(&seed);
  sheaf_problem *problem = NULL;
  assert_true(scene_to_problem(&scene, &problem, NULL));
  const char *path = must_write(problem, scratch_write(name, ""), SHEAF_FORMAT_BAL);
  sheaf_problem_free(problem);
  return path;
}

static int use_new_cache(void **state) {
  (void)state;
  static int caches;
  setenv("SHEAF_CACHE", scratch_path("cache %d", ++caches), 1);
  download = scratch_path("cache %d/bal/" FILE_NAME, caches);
  partial = scratch_path("cache %d/bal/" FILE_NAME ".part", caches);
  return 0;
}

static void offer(const char *path, Server script) {
  server = script;
  server.bytes = scratch_read(path, &server.size);
  server.piece = server.size / 7 + 1;
  server_start(&server);
}

static Outcome fetch_from(const char *path, Server script) {
  offer(path, script);
  const Outcome outcome = run_sheaf("datasets", "fetch", "final-93");
  server_stop(&server);
  return outcome;
}

#define REPLIES(...) ((Server){.replies = {__VA_ARGS__}})

static void assert_fetched(Outcome outcome) {
  assert_exit(outcome, 0);
  assert_contains(outcome.out, download);
  assert_same_bytes(download, original);
  assert_false(path_exists(partial));
}

static void assert_failed(Outcome outcome, const char *cause) {
  assert_exit(outcome, 1);
  assert_contains(outcome.err, cause);
  assert_string_equal(outcome.out, "");
  assert_false(path_exists(download));
}

static void downloads_once_and_records_the_hash(void **state) {
  (void)state;
  const Outcome first = fetch_from(original, REPLIES(SERVE));
  assert_fetched(first);
  assert_contains(first.err, "Agarwal");
  assert_string_equal(server.paths[0], "/bal/" FILE_NAME);
  assert_exit(run_program("sh", "-c", "cd \"$SHEAF_CACHE\"/bal/final && sha256sum -c *.sha256"), 0);
  assert_fetched(fetch_from(original, REPLIES(NOT_FOUND)));
  assert_int_equal(server.request_count, 0);
}

static void resumes_for_as_long_as_it_gains(void **state) {
  (void)state;
  assert_fetched(fetch_from(original, REPLIES(DROP)));
  assert_int_equal(server.request_count, 7);
  for (int i = 0; i < 7; i++) assert_int_equal(server.offsets[i], i * server.piece);
}

static void gives_up_on_a_stall_and_resumes(void **state) {
  (void)state;
  setenv("SHEAF_STALL_SECONDS", "0.5", 1);
  const Outcome outcome = fetch_from(original, REPLIES(STALL, SERVE));
  unsetenv("SHEAF_STALL_SECONDS");
  assert_fetched(outcome);
  assert_contains(outcome.err, "nothing arrived");
  assert_int_equal(server.offsets[1], server.piece);
}

static void starts_again_if_the_server_cannot_resume(void **state) {
  (void)state;
  assert_fetched(fetch_from(original, REPLIES(DROP, IGNORE_RANGE)));
}

static void follows_redirects_but_not_for_ever(void **state) {
  assert_fetched(fetch_from(original, REPLIES(REDIRECT, DROP, REDIRECT, SERVE)));
  assert_string_equal(server.paths[3], "/moved/bal/" FILE_NAME);
  assert_int_equal(server.offsets[3], server.piece);
  use_new_cache(state);
  assert_failed(fetch_from(original, REPLIES(REDIRECT)), "redirects");
}

static void outlasts_a_passing_error(void **state) {
  (void)state;
  assert_fetched(fetch_from(original, REPLIES(BUSY, ERROR_PAGE, SERVE)));
}

static void keeps_no_error_page(void **state) {
  (void)state;
  assert_failed(fetch_from(original, REPLIES(ERROR_PAGE)), "error page");
  assert_false(path_exists(partial));
  assert_failed(fetch_from(original, REPLIES(NOT_FOUND)), "404");
  assert_int_equal(server.request_count, 1);
  assert_false(path_exists(partial));
}

static void refuses_another_problem(void **state) {
  (void)state;
  assert_failed(fetch_from(stand_in("fewer.bz2", 93, 1000, 1), REPLIES(SERVE)), "1000 points");
  offer(original, REPLIES(SERVE));
  const Outcome outcome = run_sheaf("datasets", "fetch", "ladybug-49", "final-93");
  server_stop(&server);
  assert_exit(outcome, 1);
  assert_contains(outcome.err, catalog_find("ladybug-49")->sha256.hex);
  assert_null(strstr(outcome.out, "ladybug"));
  assert_same_bytes(download, original);
}

static void mends_damage_against_the_recorded_hash(void **state) {
  (void)state;
  assert_fetched(fetch_from(original, REPLIES(SERVE)));
  assert_int_equal(truncate(download, 100), 0);
  const Outcome other = fetch_from(stand_in("other.bz2", 93, 61203, 2), REPLIES(SERVE));
  assert_exit(other, 1);
  assert_contains(other.err, "is damaged");
  assert_contains(other.err, ".sha256 has");
  assert_true(save_file(partial, "BZh and then rubbish", 20, NULL));
  assert_fetched(fetch_from(original, REPLIES(SERVE)));
}

static void resumes_after_a_kill(void **state) {
  (void)state;
  offer(original, REPLIES(PAUSE, SERVE));
  server.piece = server.size - 10; /* more than a stream holds back */
  const Started victim = start_sheaf("datasets", "fetch", "final-93");
  sem_wait(&server.paused);
  await_text(partial, "BZh");
  kill(victim.pid, SIGKILL);
  assert_exit(finish_program(victim), 128 + SIGKILL);
  assert_false(path_exists(download));
  sem_post(&server.resumed);
  assert_fetched(run_sheaf("datasets", "fetch", "final-93"));
  server_stop(&server);
  assert_true(server.offsets[1] > 0);
}

static void two_processes_share_one_download(void **state) {
  (void)state;
  offer(original, REPLIES(PAUSE, SERVE));
  const Started first = start_sheaf("datasets", "fetch", "final-93");
  sem_wait(&server.paused);
  const Started second = start_sheaf("datasets", "fetch", "final-93");
  await_text(second.err_path, "waiting for another process");
  assert_false(path_exists(download));
  sem_post(&server.resumed);
  assert_fetched(finish_program(first));
  assert_fetched(finish_program(second));
  server_stop(&server);
  assert_int_equal(server.request_count, 1);
}

static void a_name_is_an_input_and_a_folder_a_mirror(void **state) {
  (void)state;
  setenv("SHEAF_MIRROR", scratch_path("my mirror/"), 1);
  assert_contains(run_sheaf("datasets", "list", "final-93").out, " no\n");
  assert_contains(run_sheaf("datasets", "info", "Final_93").out, "61,203 points");
  assert_contains(run_sheaf("datasets", "list", "final-93").out, " yes\n");
  assert_exit(run_sheaf("datasets", "info", "ladybug-49"), 1);
  setenv("SHEAF_MIRROR", "my mirror", 1);
  assert_exit(run_sheaf("datasets", "fetch", "ladybug-49"), 2);
}

static void knows_every_problem_by_name_and_family(void **state) {
  (void)state;
  TextList all = {0}, families = {0};
  assert_true(catalog_expand("all", &all));
  assert_int_equal(all.count, 98);
  const char *const names[] = {"ladybug", "trafalgar", "Dubrovnik", "venice", "final"};
  for (int i = 0; i < 5; i++) assert_true(catalog_expand(names[i], &families));
  assert_int_equal(families.count, 98);
  text_list_free(&all);
  text_list_free(&families);
  const Outcome misspelt = run_sheaf("datasets", "fetch", "ladybog-49");
  assert_exit(misspelt, 2);
  assert_contains(misspelt.err, "did you mean 'ladybug-49'");
}

int main(void) {
  original = stand_in("my mirror/" FILE_NAME, 93, 61203, 1);
  setenv("SHEAF_MIRROR", scratch_path("my mirror"), 1);
#define TEST(name) cmocka_unit_test_setup(name, use_new_cache)
  const struct CMUnitTest tests[] = {
      TEST(downloads_once_and_records_the_hash),
      TEST(resumes_for_as_long_as_it_gains),
      TEST(gives_up_on_a_stall_and_resumes),
      TEST(starts_again_if_the_server_cannot_resume),
      TEST(follows_redirects_but_not_for_ever),
      TEST(outlasts_a_passing_error),
      TEST(keeps_no_error_page),
      TEST(refuses_another_problem),
      TEST(mends_damage_against_the_recorded_hash),
      TEST(resumes_after_a_kill),
      TEST(two_processes_share_one_download),
      TEST(a_name_is_an_input_and_a_folder_a_mirror),
      TEST(knows_every_problem_by_name_and_family),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
