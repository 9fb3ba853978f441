/* Who runs which samples, and in what order. */
#pragma once

#include "sweep/sweep.h"

enum { MAX_SHARDS = 10000, MAX_DEVICES = 64 };

/* Share number `index`, from 1, of `count`. */
typedef struct Shard {
  int index, count;
} Shard;

/* Each problem's shard, from 1: the largest problem goes to the lightest shard, and so on. It
 * depends on the plan and the files' sizes alone. The caller frees it. */
int *assign_shards(const Plan *plan, int count);

typedef struct Schedule {
  Shard shard;
  int devices[MAX_DEVICES];
  int device_count; /* 0: the configurations' own choice */
  bool retry, quiet;
} Schedule;

typedef struct Tally {
  size_t samples[SAMPLE_FAILED + 1]; /* by state */
} Tally;

Tally tally_problem(const Sweep *sweep, const Plan *plan, size_t problem);

/* Takes the shard's missing samples, and counts all of its samples afterwards. */
bool run_schedule(Sweep *sweep, const Plan *plan, const Schedule *schedule, Tally *tally,
                  sheaf_error *error);
