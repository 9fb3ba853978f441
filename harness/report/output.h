/* A report's files. They are written to a hidden folder and moved into place only once all are
 * whole, so that a failure leaves the last report as it was. */
#pragma once

#include "common/text.h"
#include "report/pool.h"

#include <dirent.h>
#include <sheaf/sheaf.h>
#include <stdio.h>

typedef struct Output {
  Pool pool;
  const char *folder, *staging;
  TextList files;    /* relative to either folder */
  sheaf_error error; /* the first failure */
  FILE *stream;
  char *bytes;
  size_t size;
  DIR *lock; /* `folder`, held while it is open */
} Output;

/* Close the output afterwards, whatever the outcome. */
bool output_open(Output *output, const char *folder, sheaf_error *error);

/* One file at a time. Failures are reported by output_commit. */
FILE *output_begin(Output *output);
__attribute__((format(printf, 2, 3))) void output_end(Output *output, const char *format, ...);

/* Also removes the tables and plots that the last report made and this one does not. */
bool output_commit(Output *output, sheaf_error *error);
void output_close(Output *output);
