/* A sweep's progress and time left, on standard error: one line redrawn on a terminal, and
 * elsewhere a line now and then. */
#pragma once

#include <pthread.h>
#include <stdbool.h>
#include <stddef.h>

typedef struct Progress {
  pthread_mutex_t mutex;
  bool quiet;
  size_t total, done;
  double weight_due, weight_done; /* of this run's samples */
  double start, last_line;
} Progress;

/* Counts a sample of the shard. One that is not due is done. */
void progress_expect(Progress *progress, bool due, double weight);
void progress_start(Progress *progress);
void progress_begin(Progress *progress, const char *problem, const char *label);
/* `note`, unless NULL, says what is amiss with the sample. */
void progress_end(Progress *progress, const char *problem, const char *label, double weight,
                  const char *note);
void progress_finish(const Progress *progress);
