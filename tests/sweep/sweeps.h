/* Real sweeps for tests, in the fresh current folder of report/logs.h. */
#pragma once

#include "report/logs.h"

#include <sys/types.h>

#define TINY "generated:orbit,cameras=4,points=40,seed="

void write_file(const char *path, const char *text);
/* An executable /bin/sh script. */
void write_script(const char *path, const char *body);

/* Writes one.txt, a problem of one observation with a cost of 12.5, and the peer ./peer.
 * `PEER " WORD"` appends WORD to the file "calls", and lowers the cost to 2. */
void write_problem_and_peer(void);
#define PEER "solver = command\ncommand = ./peer {input} {log} {output}"
/* The lines with which that peer answers. */
#define ANSWER_OUTPUT "echo '1 1 0  0 0 0 0 0 0 1 0 0  3 2 -1' >\"$3\"\n"
#define ANSWER_LOG                                                                                 \
  "echo '{\"status\": \"converged\", \"final_cost\": 2, \"seconds\": {\"solve\": 0.5}}' >\"$2\"\n"

/* The paths that match, sorted; the list ends with NULL. */
char **paths_like(const char *pattern);
size_t count_like(const char *pattern);

/* Starts the program in a process group of its own, with its output in the file `said`. */
pid_t start_words(const char *said, char *const *argv);
#define start_sheaf(said, ...)                                                                     \
  start_words(said, (char *[]){getenv("SHEAF_PROGRAM"), __VA_ARGS__, NULL})
/* The exit status, or 128 + N after signal N. */
int finish(pid_t child);

/* Fails if the condition does not come true within a minute. */
#define await(condition)                                                                           \
  for (int naps = 0; !(condition); naps++) nap(naps, #condition)
void nap(int naps, const char *condition);
