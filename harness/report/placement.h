/* Which problem and which machine a run belongs to. A run that failed or is missing names neither
 * in full, and takes them from its neighbours in the plan. */
#pragma once

#include "report/study.h"

typedef struct Placement {
  const Run *run;
  const Folder *folder;
  size_t problem, machine;
} Placement;

/* Places every run of the study's folders, and starts the study's problems and machines. */
const Placement *place_runs(Study *study, size_t *count);
