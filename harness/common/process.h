/* Other programs, run without a shell. */
#pragma once

#include <sheaf/sheaf.h>

typedef struct ChildRequest {
  char *const *argv;       /* ends with NULL; argv[0] is looked up in $PATH */
  const char *folder;      /* where it runs; NULL: here */
  const char *output_path; /* standard output, relative to our own folder; NULL: ours */
  const char *error_path;  /* standard error likewise; it may equal output_path */
  double timeout_seconds;  /* 0: none */
} ChildRequest;

typedef struct ChildResult {
  int exit_status; /* -1 if a signal ended it */
  int signal;
  bool timed_out; /* and so was killed */
  double seconds;
  uint64_t peak_host_bytes;
} ChildResult;

/* Runs a child to its end, with no standard input. It is killed if we die first. False, with
 * SHEAF_UNSUPPORTED, only if it could not be started. */
bool run_child(const ChildRequest *request, ChildResult *result, sheaf_error *error);

/* A program's path, by the shell's rules, or NULL. The caller frees both of these. */
char *find_program(const char *name);
char *own_program(void);
