/* A sweep as a Slurm job array of shards, and a job after it that writes the report. */
#pragma once

#include "sweep/sweep.h"

typedef struct SlurmRequest {
  int shards;                          /* 0: one a problem */
  const char *partition, *gpus, *time; /* may be NULL */
  TextList sbatch;                     /* more arguments for sbatch */
  TextList forwarded;                  /* flags for every shard's `sheaf sweep` */
  bool retry;
} SlurmRequest;

int slurm_shard_count(const SlurmRequest *request, const Plan *plan);

/* Fetches and checks the problems, then submits the shards that have samples left. */
bool slurm_submit(const SlurmRequest *request, Sweep *sweep, const Plan *plan, const char *folder,
                  sheaf_error *error);
