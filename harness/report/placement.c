#include "report/placement.h"

#include <string.h>

static const size_t UNPLACED = (size_t)-1;

typedef struct Placer {
  Study *study;
  Placement *places;
  size_t count;
  const Placement **cells; /* the first usable run of each cell: the neighbours to ask */
  size_t cell_count;
} Placer;

static bool same_row(const Placement *a, const Placement *b) {
  return !strcmp(a->run->planned_problem, b->run->planned_problem);
}

static bool same_column(const Placement *a, const Placement *b) {
  return a->folder == b->folder && !strcmp(a->run->label, b->run->label);
}

static size_t problem_of(Study *study, const Run *run) {
  for (size_t i = 0; i < study->problem_count; i++) {
    const Run *known = study->problems[i].example;
    if (!strcmp(known->problem, run->problem) && same_objective(&known->objective, &run->objective))
      return i;
  }
  POOL_APPEND(&study->pool, study->problems, study->problem_count)->example = run;
  return study->problem_count - 1;
}

/* The problem of the same name, under the loss and preparation that this configuration has on
 * other problems. Where nothing solved it, the runs that share its name in the plan. */
static size_t borrow_problem(const Placer *placer, const Placement *place) {
  const Run *sibling = NULL, *best = NULL;
  for (size_t i = 0; i < placer->cell_count && !sibling; i++)
    if (same_column(placer->cells[i], place)) sibling = placer->cells[i]->run;
  int best_score = -1;
  for (size_t i = 0; i < placer->cell_count; i++) {
    const Placement *other = placer->cells[i];
    if (!same_row(other, place)) continue;
    const int score =
        4 * same_column(other, place) + 2 * (other->folder == place->folder) +
        same_variant(&other->run->objective, &(sibling ? sibling : place->run)->objective);
    if (score > best_score) best_score = score, best = other->run;
  }
  Study *study = placer->study;
  if (best) return problem_of(study, best);
  for (size_t i = 0; i < study->problem_count; i++)
    if (!strcmp(study->problems[i].example->planned_problem, place->run->planned_problem)) return i;
  return problem_of(study, place->run);
}

static size_t machine_of(Study *study, const Hardware *hardware) {
  for (size_t i = 0; i < study->machine_count; i++)
    if (same_hardware(&study->machines[i].hardware, hardware)) return i;
  POOL_APPEND(&study->pool, study->machines, study->machine_count)->hardware = *hardware;
  return study->machine_count - 1;
}

static bool same_plan(const Folder *a, const Folder *b) {
  return a == b || (*a->plan && !strcmp(a->plan, b->plan));
}

/* A log names a GPU only if the run used one. A CPU configuration joins the GPU runs of its host,
 * unless it also ran on a GPU, whose timings it would then be pooled with. */
static const Hardware *hardware_of(const Placer *placer, const Placement *place) {
  const Run *run = place->run;
  const Hardware *best = &run->hardware;
  if (*best->gpu) return best;
  int best_score = -1;
  for (size_t i = 0; i < placer->cell_count; i++) {
    const Placement *other = placer->cells[i];
    const Hardware *hardware = &other->run->hardware;
    if (!*hardware->gpu || !same_processor(hardware, &run->hardware)) continue;
    if (run->usable && !strcmp(other->run->label, run->label)) return &run->hardware;
    const int score = 2 * (other->folder == place->folder) + same_row(other, place);
    if (!strcmp(other->run->host, run->host) && score > best_score)
      best_score = score, best = hardware;
  }
  return best;
}

/* All configurations of a problem run on one machine, even in a sharded sweep. */
static size_t borrow_machine(const Placer *placer, const Placement *place) {
  const Placement *best = NULL;
  int best_score = -1;
  for (size_t i = 0; i < placer->cell_count; i++) {
    const Placement *other = placer->cells[i];
    const int row = same_row(other, place) && same_plan(other->folder, place->folder);
    const int score = 4 * row + 2 * (other->folder == place->folder) + same_column(other, place);
    if (score > best_score) best_score = score, best = other;
  }
  if (best) return best->machine;
  return placer->study->machine_count ? 0 : machine_of(placer->study, &place->run->hardware);
}

static bool names_hardware(const Run *run) { return run->usable || *run->hardware.cpu; }

/* Repeats follow each other, and mostly share their placement. */
static bool repeats_previous(const Placer *placer, const Placement *place) {
  if (place == placer->places) return false;
  const Run *run = place->run, *previous = place[-1].run;
  return same_row(place - 1, place) && same_column(place - 1, place) &&
         previous->usable == run->usable && !strcmp(previous->host, run->host) &&
         same_hardware(&previous->hardware, &run->hardware) &&
         same_objective(&previous->objective, &run->objective);
}

const Placement *place_runs(Study *study, size_t *count) {
  Placer placer = {.study = study};
  for (const Folder *folder = study->folders; folder < study->folders + study->folder_count;
       folder++)
    for (size_t i = 0; i < folder->run_count; i++)
      *POOL_APPEND(&study->pool, placer.places, placer.count) =
          (Placement){&folder->runs[i], folder, UNPLACED, UNPLACED};
  Placement *end = placer.places + placer.count;
  for (Placement *place = placer.places; place < end; place++)
    if (place->run->usable && !repeats_previous(&placer, place))
      *POOL_APPEND(&study->pool, placer.cells, placer.cell_count) = place;
  for (Placement *place = placer.places; place < end; place++) {
    if (repeats_previous(&placer, place)) {
      place->problem = place[-1].problem;
      place->machine = place[-1].machine;
      continue;
    }
    place->problem =
        place->run->usable ? problem_of(study, place->run) : borrow_problem(&placer, place);
    if (names_hardware(place->run)) place->machine = machine_of(study, hardware_of(&placer, place));
  }
  for (Placement *place = placer.places; place < end; place++)
    if (place->machine == UNPLACED)
      place->machine =
          repeats_previous(&placer, place) ? place[-1].machine : borrow_machine(&placer, place);
  *count = placer.count;
  return placer.places;
}
