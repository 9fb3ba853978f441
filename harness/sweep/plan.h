/* A plan: problems times configurations. docs/sweeps.md describes the file. */
#pragma once

#include "common/text.h"
#include "datasets/preparation.h"

#include <jansson.h>

enum { MAX_CELLS = 100000, MAX_REPEATS = 10000 };

typedef enum SolverKind { SOLVER_SHEAF, SOLVER_CERES, SOLVER_COMMAND } SolverKind;

/* What gets one discarded run before its samples. */
typedef enum Warmup { WARMUP_CELL, WARMUP_PROBLEM, WARMUP_NONE, WARMUP_COUNT } Warmup;
extern const char *const WARMUP_NAMES[WARMUP_COUNT];

typedef struct PlanConfiguration {
  char *label, *group;
  SolverKind solver;
  json_t *settings; /* the plan's keys, each with one value in its canonical spelling */
  sheaf_options *options;
  Preparation preparation;
  TextList flags;    /* --name=value, for the solver or the peer; none for the preparation */
  TextList command;  /* of a `command` peer, with its placeholders */
  double target_gap; /* negative: none */
  char *impossible;  /* why Sheaf refuses this combination, or NULL */
} PlanConfiguration;

typedef struct PlanProblem {
  char *name;  /* as the plan names it */
  char *input; /* a catalogue name, a recipe or an absolute path */
  double size; /* roughly its points, known without reading it */
} PlanProblem;

typedef struct Plan {
  char *text;
  char *root;                         /* the folder that relative paths start from */
  char *title, *baseline, *published; /* may be NULL */
  int repeats;
  Warmup warmup;
  double timeout;
  PlanProblem *problems;
  PlanConfiguration *configurations;
  size_t problem_count, configuration_count;
} Plan;

/* Only `name` is needed. */
typedef struct PlanRequest {
  const char *name;     /* a file, or a shipped plan */
  const char *root;     /* instead of the file's folder */
  const char *problems; /* a list that replaces the plan's */
  int repeats;          /* unless 0, replaces the plan's */
} PlanRequest;

/* Reads no problem and fetches nothing. After a failure there is nothing to free. */
bool plan_load(const PlanRequest *request, Plan *plan, sheaf_error *error);
void plan_free(Plan *plan);

/* Cells are numbered by problem, then by configuration. */
size_t plan_cell_count(const Plan *plan);
const PlanProblem *cell_problem(const Plan *plan, size_t cell);
const PlanConfiguration *cell_configuration(const Plan *plan, size_t cell);

/* A relative path from the plan's root or, if it is not there, from the working folder. Absolute,
 * or NULL if it is in neither. The caller frees it. */
char *plan_find_path(const Plan *plan, const char *path);

typedef struct ShippedPlan {
  const char *name, *text;
} ShippedPlan;

/* Ends with {NULL}. */
extern const ShippedPlan SHIPPED_PLANS[];
