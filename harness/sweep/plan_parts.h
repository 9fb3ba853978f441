/* The steps of plan_load. */
#pragma once

#include "sweep/plan.h"
#include "sweep/plan_file.h"

/* Adds what a word of `problems` stands for. `known` is the set of the inputs so far. */
bool plan_add_problems(Plan *plan, const char *word, json_t *known, sheaf_error *error);

/* Multiplies out each group's lists, over the defaults in [sweep]. */
bool plan_add_configurations(Plan *plan, const PlanFile *file, sheaf_error *error);
void plan_configuration_free(PlanConfiguration *configuration);
