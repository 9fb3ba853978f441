#include "support/program.h"

#include "support/scratch.h"
#include "support/testing.h"

#include <fcntl.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

const char *program_under_test(void) {
  const char *path = getenv("SHEAF_PROGRAM");
  if (!path) fail_msg("SHEAF_PROGRAM is not set: run this test through ctest");
  return path;
}

Started start_program(const char *const *argv) {
  static int runs;
  runs++;
  Started started = {.out_path = scratch_path(".out-%d", runs),
                     .err_path = scratch_path(".err-%d", runs)};
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, 0, "/dev/null", O_RDONLY, 0);
  posix_spawn_file_actions_addopen(&actions, 1, started.out_path, O_WRONLY | O_CREAT, 0666);
  posix_spawn_file_actions_addopen(&actions, 2, started.err_path, O_WRONLY | O_CREAT, 0666);
  const int cause =
      posix_spawnp(&started.pid, argv[0], &actions, NULL, (char *const *)argv, environ);
  posix_spawn_file_actions_destroy(&actions);
  if (cause) fail_msg("cannot run %s: %s", argv[0], strerror(cause));
  return started;
}

Outcome finish_program(Started started) {
  int status = 0;
  assert_int_equal(waitpid(started.pid, &status, 0), started.pid);
  return (Outcome){.status = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status),
                   .out = scratch_read(started.out_path, NULL),
                   .err = scratch_read(started.err_path, NULL)};
}

void await_text(const char *path, const char *text) {
  for (int tries = 0; tries < 6000; tries++, usleep(10000))
    if (strstr(scratch_read(path, NULL), text)) return;
  fail_msg("'%s' never came to %s", text, path);
}

void check_exit(Outcome outcome, int expected, const char *file, int line) {
  if (outcome.status == expected) return;
  print_error("exit status %d, not %d\n%s", outcome.status, expected, outcome.err);
  _fail(file, line);
}
