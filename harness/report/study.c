#include "report/study.h"

#include "common/memory.h"
#include "common/message.h"
#include "common/text.h"
#include "datasets/recipe.h"
#include "report/measures.h"
#include "report/placement.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

const char *variant_text(Pool *pool, const CostKey *key) {
  char *text = text_copy(key->preparation);
  if (strcmp(key->loss, "trivial") != 0)
    text_append(&text, "%s%s %g", *text ? ", " : "", key->loss, key->loss_scale);
  if (*key->constant) text_append(&text, "%sconstant %s", *text ? ", " : "", key->constant);
  return pool_keep(pool, text);
}

/* Adds its own detail to each name that is not unique. */
static void tell_apart(Pool *pool, const char **names, const char *const *details, size_t count) {
  const char **before = must_copy(names, count, sizeof *names);
  for (size_t i = 0; i < count; i++)
    for (size_t j = 0; j < count && *details[i]; j++)
      if (!strcmp(before[i], before[j]) && strcmp(details[i], details[j]) != 0) {
        names[i] = pool_text(pool, "%s (%s)", before[i], details[i]);
        break;
      }
  free(before);
}

/* A heading for a column: a recipe as the catalogue would name it, and a far file without its
 * folders. */
static const char *short_name(Pool *pool, const Run *run) {
  const char *name = run->problem;
  if (text_starts_with(name, RECIPE_PREFIX) && run->cameras > 0) {
    name += strlen(RECIPE_PREFIX);
    const size_t length = strcspn(name, ",=");
    if (name[length] != '=')
      return pool_text(pool, "generated %.*s-%.0f", (int)length, name, run->cameras);
  }
  const bool far = *run->problem == '/' || text_starts_with(run->problem, "../");
  return far && strchr(basename(run->problem), '.') ? basename(run->problem) : run->problem;
}

static void name_problems(Study *study) {
  Pool *pool = &study->pool;
  const size_t count = study->problem_count;
  const char **names = pool_allocate(pool, 4 * count, sizeof *names);
  for (size_t i = 0; i < count; i++) {
    const Run *run = study->problems[i].example;
    names[i] = short_name(pool, run);
    names[count + i] = variant_text(pool, &run->objective);
    names[2 * count + i] = run->planned_problem;
    names[3 * count + i] = pool_text(pool, "%.8s", run->objective.content_sha256);
  }
  for (size_t pass = 1; pass < 4; pass++) tell_apart(pool, names, names + pass * count, count);
  for (size_t i = 0; i < count; i++) study->problems[i].name = names[i];
}

static void name_configurations(Study *study, Machine *machine) {
  Pool *pool = &study->pool;
  const size_t count = machine->configuration_count;
  const char **names = pool_allocate(pool, 3 * count, sizeof *names);
  for (size_t i = 0; i < count; i++) {
    const Configuration *configuration = &machine->configurations[i];
    names[i] = configuration->example->label;
    names[count + i] = configuration->folder->name;
    names[2 * count + i] = pool_text(pool, "sweep %td", configuration->folder - study->folders + 1);
  }
  for (size_t pass = 1; pass < 3; pass++) tell_apart(pool, names, names + pass * count, count);
  for (size_t i = 0; i < count; i++) machine->configurations[i].name = names[i];
}

/* Costs do not depend on the hardware, so f* is the study's lowest on any machine. */
static void find_best_costs(Study *study, const Placement *places, size_t count) {
  for (size_t i = 0; i < study->problem_count; i++)
    study->problems[i].initial_cost = study->problems[i].lowest_cost = NAN;
  for (const Placement *place = places; place < places + count; place++) {
    if (!place->run->usable) continue;
    Problem *problem = &study->problems[place->problem];
    if (isfinite(place->run->final_cost))
      problem->lowest_cost = fmin(problem->lowest_cost, place->run->final_cost);
    /* A peer's own initial cost may be one of single precision. */
    if (isnan(problem->initial_cost) || !strcmp(place->run->solver, "sheaf"))
      problem->initial_cost = place->run->initial_cost;
  }
  for (size_t i = 0; i < study->problem_count; i++) {
    Problem *problem = &study->problems[i];
    problem->frozen = best_known_cost(&problem->example->objective, &problem->best_cost);
    if (!problem->frozen) problem->best_cost = problem->lowest_cost;
  }
}

/* Sweeps share a configuration if its label, its settings and the build all agree. */
static size_t configuration_of(Pool *pool, Machine *machine, const Placement *place) {
  const Run *run = place->run;
  for (size_t i = 0; i < machine->configuration_count; i++) {
    Configuration *known = &machine->configurations[i];
    if (strcmp(known->example->label, run->label) != 0) continue;
    const bool alike = !strcmp(known->folder->build, place->folder->build) &&
                       (run_is_missing(run) || run_is_missing(known->example) ||
                        !strcmp(known->example->settings, run->settings));
    if (known->folder != place->folder && !alike) continue;
    if (!known->example->usable && !run_is_missing(run)) known->example = run;
    return i;
  }
  *POOL_APPEND(pool, machine->configurations, machine->configuration_count) =
      (Configuration){.example = run, .folder = place->folder};
  return machine->configuration_count - 1;
}

static size_t row_of(Pool *pool, Machine *machine, const Problem *problem) {
  for (size_t i = 0; i < machine->problem_count; i++)
    if (machine->problems[i] == problem) return i;
  *POOL_APPEND(pool, machine->problems, machine->problem_count) = problem;
  return machine->problem_count - 1;
}

static void fill_machine(Study *study, size_t index, const Placement *places, size_t count) {
  Pool *pool = &study->pool;
  Machine *machine = &study->machines[index];
  size_t *rows = must_allocate(2 * count, sizeof *rows), *columns = rows + count;
  for (size_t i = 0; i < count; i++) {
    if (places[i].machine != index) continue;
    rows[i] = row_of(pool, machine, &study->problems[places[i].problem]);
    columns[i] = configuration_of(pool, machine, &places[i]);
  }
  machine->cells =
      pool_allocate(pool, machine->problem_count * machine->configuration_count, sizeof(Cell));
  for (size_t i = 0; i < count; i++) {
    if (places[i].machine != index) continue;
    Cell *cell = cell_at(machine, rows[i], columns[i]);
    if (!run_is_missing(places[i].run))
      *POOL_APPEND(pool, cell->runs, cell->run_count) = places[i].run;
    const size_t repeats = places[i].folder->repeats ? places[i].folder->repeats : 1;
    if (cell->planned_count < repeats) cell->planned_count = repeats;
    if (cell->planned_count < cell->run_count) cell->planned_count = cell->run_count;
  }
  free(rows);
  for (size_t p = 0; p < machine->problem_count; p++)
    for (size_t c = 0; c < machine->configuration_count; c++)
      measure_cell(cell_at(machine, p, c), machine->problems[p]);
  machine->name = hardware_text(pool, &machine->hardware);
  name_configurations(study, machine);
}

void study_build(Study *study, const Folder *folders, size_t folder_count) {
  *study = (Study){.folders = folders, .folder_count = folder_count};
  size_t count = 0;
  const Placement *places = place_runs(study, &count);
  name_problems(study);
  find_best_costs(study, places, count);
  for (size_t i = 0; i < study->machine_count; i++) fill_machine(study, i, places, count);
}

/* Marks the configuration of that name, or else every one with that label or in that group. */
static bool mark_baseline(Pool *pool, Machine *machine, const char *name) {
  size_t marked = 0;
  for (int exact = 1; exact >= 0 && !marked; exact--)
    for (size_t i = 0; i < machine->configuration_count; i++) {
      Configuration *candidate = &machine->configurations[i];
      candidate->is_baseline = exact ? !strcmp(candidate->name, name)
                                     : !strcmp(candidate->example->label, name) ||
                                           !strcmp(candidate->example->group, name);
      marked += candidate->is_baseline;
      if (candidate->is_baseline) machine->baseline = candidate->name;
    }
  if (marked > 1) machine->baseline = pool_text(pool, "the fastest of %s on each problem", name);
  return marked > 0;
}

bool study_choose_baseline(Study *study, const char *name, sheaf_error *error) {
  const char *planned = "";
  for (size_t i = 0; i < study->folder_count && !*planned; i++)
    planned = study->folders[i].baseline;
  bool found = false;
  for (size_t i = 0; i < study->machine_count; i++) {
    Machine *machine = &study->machines[i];
    const char *fallback = *planned ? planned : machine->configurations[0].name;
    found |= mark_baseline(&study->pool, machine, name ? name : fallback);
  }
  if (found || !name) return true;
  char *known = NULL;
  for (size_t i = 0; i < study->machines[0].configuration_count; i++)
    text_append(&known, "\n  %s", study->machines[0].configurations[i].name);
  return set_error(error, SHEAF_BAD_OPTION,
                   "the baseline '%s' is no group and none of the configurations:%s", name,
                   (const char *)pool_keep(&study->pool, known));
}
