/* Runs $SHEAF_PROGRAM, or any other program, as a user would. */
#pragma once

#include <sys/types.h>

typedef struct Outcome {
  int status;            /* 128 + N after signal N */
  const char *out, *err; /* they last until the test program ends */
} Outcome;

typedef struct Started {
  pid_t pid;
  const char *out_path, *err_path;
} Started;

/* `argv` ends with NULL. The child inherits the environment and the folder. */
Started start_program(const char *const *argv);
Outcome finish_program(Started started);

/* Returns once a started program has written `text` to the file at `path`. */
void await_text(const char *path, const char *text);

const char *program_under_test(void);

/* run_sheaf("solve", path, "--quiet") */
#define start_sheaf(...) start_program((const char *const[]){program_under_test(), __VA_ARGS__, 0})
#define run_sheaf(...) finish_program(start_sheaf(__VA_ARGS__))
#define run_program(...) finish_program(start_program((const char *const[]){__VA_ARGS__, 0}))

/* Shows the output when it fails. */
#define assert_exit(outcome, expected) check_exit(outcome, expected, __FILE__, __LINE__)
void check_exit(Outcome outcome, int expected, const char *file, int line);
