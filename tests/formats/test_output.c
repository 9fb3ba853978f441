/* Nothing is lost, whatever happens to a write. */
#include "formats/fixtures.h"
#include "problem/problem.h"

#include <fcntl.h>
#include <omp.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

static struct stat status_of(const char *path) {
  struct stat file;
  assert_int_equal(lstat(path, &file), 0);
  return file;
}

static void a_link_and_the_permissions_stay(void **state) {
  (void)state;
  const char *file = scratch_write("links/real.txt", "old"), *link = scratch_path("links/link.txt");
  assert_int_equal(chmod(file, 0640) | symlink("real.txt", link), 0);
  must_convert(scratch_write("in.txt", SAMPLE_BAL), link, 0);
  assert_true(S_ISLNK(status_of(link).st_mode));
  assert_int_equal(status_of(file).st_mode & ACCESSPERMS, 0640);
  assert_string_equal(scratch_read(file, NULL), SAMPLE_BAL);
  assert_int_equal(count_entries(scratch_path("links")), 2);
}

static void pipes_and_open_files_are_written_in_place(void **state) {
  (void)state;
  const char *input = scratch_write("in.txt", SAMPLE_BAL), *fifo = scratch_path("fifo");
  assert_int_equal(mkfifo(fifo, 0600), 0);
  const Started reader = start_program((const char *[]){"cat", fifo, NULL});
  must_convert(input, fifo, 0);
  assert_string_equal(finish_program(reader).out, SAMPLE_BAL);

  const char *log = scratch_write("log", "before\n");
  const int descriptor = open(log, O_WRONLY | O_APPEND);
  char path[32];
  snprintf(path, sizeof path, "/dev/fd/%d", descriptor);
  must_convert(input, path, 0);
  close(descriptor);
  assert_string_equal(scratch_read(log, NULL), replaced(SAMPLE_BAL, "", "before\n"));
}

static void a_hopeless_path_is_found_without_writing(void **state) {
  (void)state;
  sheaf_problem *problem = random_scene(1, 2, 2, 2, false);
  const char *file = scratch_write("hopeless/file", "old"), *folder = scratch_path("hopeless");
  const struct {
    const char *path;
    sheaf_format format;
    const char *cause;
  } cases[] = {{path_in(folder, "absent/x.txt"), 0, "there is no folder"},
               {path_in(folder, "absent/x/"), 0, "there is no folder"},
               {path_in(file, "x.txt"), 0, "Not a directory"},
               {folder, SHEAF_FORMAT_BAL, "in a folder's place"},
               {file, SHEAF_FORMAT_COLMAP_TEXT, "in a file's place"}};
  for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
    sheaf_error error;
    assert_int_equal(sheaf_problem_check_write(problem, cases[i].path, cases[i].format, &error),
                     SHEAF_WRITE_FAILED);
    assert_contains(error.message, cases[i].cause);
  }
  assert_int_equal(sheaf_problem_check_write(problem, path_in(folder, "new/"), 0, NULL), SHEAF_OK);
  assert_int_equal(count_entries(folder), 1);
  sheaf_problem_free(problem);
}

static void a_folder_keeps_its_other_files_and_its_identity(void **state) {
  (void)state;
  const char *folder = sample_model_with("home/model", -1, NULL);
  const char *notes = scratch_write("home/model/deep/er/notes.txt", "mine");
  assert_int_equal(symlink("nowhere", path_in(folder, "link")), 0);
  const ino_t folder_number = status_of(folder).st_ino, notes_number = status_of(notes).st_ino;
  sheaf_problem *problem = random_scene(2, 3, 5, 9, false);
  must_write(problem, path_in(folder, "."), SHEAF_FORMAT_COLMAP_BINARY);
  assert_int_equal(status_of(folder).st_ino, folder_number);
  assert_int_equal(status_of(notes).st_ino, notes_number);
  assert_int_equal(status_of(notes).st_nlink, 1);
  assert_true(S_ISLNK(status_of(path_in(folder, "link")).st_mode));
  assert_int_equal(count_entries(scratch_path("home")), 1);
  /* Both forms are new, and the old model's rigs and frames are gone. */
  assert_int_equal(count_entries(folder), 3 + 3 + 2);
  assert_contains(model_text(folder, 1), "image000002");
  assert_near(cost_of_file(folder), cost_of(problem), 1e-6);
  sheaf_problem_free(problem);
}

static void a_full_disk_leaves_the_old_output(void **state) {
  (void)state;
  const char *file = scratch_write("full/old.txt", SAMPLE_BAL);
  const char *folder = sample_model_with("full/model", -1, NULL);
  const char *const paths[] = {file, folder, scratch_path("full/new.txt.gz"),
                               scratch_path("full/new/")};
  sheaf_problem *problem = random_scene(3, 4, 50, 17000, false);
  struct rlimit usual;
  getrlimit(RLIMIT_FSIZE, &usual);
  signal(SIGXFSZ, SIG_IGN);
  for (int i = 0; i < 4; i++) {
    sheaf_error error;
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){4096, usual.rlim_max});
    const sheaf_status status = sheaf_problem_write(problem, paths[i], 0, &error);
    setrlimit(RLIMIT_FSIZE, &usual);
    assert_int_equal(status, SHEAF_WRITE_FAILED);
    assert_contains(error.message, paths[i]);
    assert_contains(error.message, "File too large");
  }
  assert_string_equal(scratch_read(file, NULL), SAMPLE_BAL);
  for (int i = 0; i < MODEL_FILES; i++) assert_string_equal(model_text(folder, i), SAMPLE_MODEL[i]);
  assert_int_equal(count_entries(folder), MODEL_FILES);
  assert_int_equal(count_entries(scratch_path("full")), 2);
  sheaf_problem_free(problem);
}

static void kill_a_writer(sheaf_problem *const problems[2], const char *path, uint64_t *seed) {
  const pid_t writer = fork();
  if (writer == 0) {
    omp_set_num_threads(1); /* the parent's threads are not in the child */
    for (int i = 0; sheaf_problem_write(problems[i % 2], path, 0, NULL) == SHEAF_OK;) i++;
    _exit(1);
  }
  assert_true(writer > 0);
  usleep((useconds_t)(20000 * test_uniform(seed)));
  kill(writer, SIGKILL);
  int status;
  waitpid(writer, &status, 0);
  assert_true(WIFSIGNALED(status));
}

static bool can_exchange_folders(void) {
  const char *one = sample_model_with("one", -1, NULL),
             *other = sample_model_with("other", -1, NULL);
  return renameat2(AT_FDCWD, one, AT_FDCWD, other, RENAME_EXCHANGE) == 0;
}

static void assert_kills_leave_one_or_the_other(const char *path) {
  sheaf_problem *const problems[] = {random_scene(4, 3, 40, 200, false),
                                     random_scene(5, 4, 50, 300, false)};
  const double costs[] = {cost_of_file(must_write(problems[0], path, 0)),
                          cost_of_file(must_write(problems[1], path, 0))};
  uint64_t seed = 6;
  for (int i = 0; i < 30; i++) {
    kill_a_writer(problems, path, &seed);
    const double cost = cost_of_file(path);
    assert_true(cost == costs[0] || cost == costs[1]);
  }
  sheaf_problem_free(problems[0]);
  sheaf_problem_free(problems[1]);
}

static void a_kill_leaves_a_whole_file(void **state) {
  (void)state;
  assert_kills_leave_one_or_the_other(scratch_path("killed.txt"));
}

static void a_kill_leaves_a_whole_model(void **state) {
  (void)state;
  if (!can_exchange_folders()) skip();
  const char *notes = scratch_write("killed/notes/mine.txt", "mine");
  assert_kills_leave_one_or_the_other(scratch_path("killed"));
  assert_string_equal(scratch_read(notes, NULL), "mine");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(a_link_and_the_permissions_stay),
      cmocka_unit_test(pipes_and_open_files_are_written_in_place),
      cmocka_unit_test(a_hopeless_path_is_found_without_writing),
      cmocka_unit_test(a_folder_keeps_its_other_files_and_its_identity),
      cmocka_unit_test(a_full_disk_leaves_the_old_output),
      cmocka_unit_test(a_kill_leaves_a_whole_file),
      cmocka_unit_test(a_kill_leaves_a_whole_model),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
