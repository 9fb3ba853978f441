#include "sweep/sweeps.h"

#include "common/clock.h"

#include <fcntl.h>
#include <glob.h>
#include <signal.h>
#include <spawn.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

void write_file(const char *path, const char *text) {
  FILE *stream = fopen(path, "we");
  assert_non_null(stream);
  fputs(text, stream);
  assert_int_equal(fclose(stream), 0);
}

void write_script(const char *path, const char *body) {
  write_file(path, pool_text(&scratch_pool, "#!/bin/sh\n%s", body));
  assert_int_equal(chmod(path, 0755), 0);
}

void write_problem_and_peer(void) {
  write_file("one.txt", "1 1 1\n0 0 3 4\n0 0 0 0 0 0 1 0 0\n0 0 -1\n");
  write_script("peer", "printf %s \"$4\" >>calls\n" ANSWER_OUTPUT ANSWER_LOG);
}

char **paths_like(const char *pattern) {
  glob_t found = {0};
  glob(pattern, 0, NULL, &found);
  char **paths = pool_allocate(&scratch_pool, found.gl_pathc + 1, sizeof *paths);
  for (size_t i = 0; i < found.gl_pathc; i++)
    paths[i] = pool_text(&scratch_pool, "%s", found.gl_pathv[i]);
  globfree(&found);
  return paths;
}

size_t count_like(const char *pattern) {
  glob_t found = {0};
  glob(pattern, GLOB_NOSORT, NULL, &found);
  const size_t count = found.gl_pathc;
  globfree(&found);
  return count;
}

pid_t start_words(const char *said, char *const *argv) {
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, 1, said, O_WRONLY | O_CREAT | O_TRUNC, 0666);
  posix_spawn_file_actions_adddup2(&actions, 1, 2);
  sigset_t all;
  sigfillset(&all);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setsigdefault(&attributes, &all);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGDEF);
  pid_t child = 0;
  assert_non_null(argv[0]);
  assert_int_equal(posix_spawn(&child, argv[0], &actions, &attributes, argv, environ), 0);
  posix_spawn_file_actions_destroy(&actions);
  posix_spawnattr_destroy(&attributes);
  return child;
}

int finish(pid_t child) {
  int status = 0;
  assert_int_equal(waitpid(child, &status, 0), child);
  return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

void nap(int naps, const char *condition) {
  if (naps > 30000) fail_msg("waited in vain for %s", condition);
  sleep_seconds(0.002);
}
