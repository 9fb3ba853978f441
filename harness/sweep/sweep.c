#include "sweep/sweep.h"

#include "common/files.h"
#include "common/json.h"
#include "common/memory.h"
#include "common/message.h"
#include "datasets/input.h"
#include "peers/adapter.h"
#include "report/run.h"
#include "sweep/launch.h"
#include "sweep/manifest.h"
#include "sweep/storage.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

typedef struct ProblemState {
  Sha256 content; /* empty until it is checked */
  int lock;
  char *scratch; /* NULL unless we hold the lock */
} ProblemState;

typedef struct CellState {
  bool warm;
  char *unsupported; /* once a run has said so, the others are not launched */
} CellState;

struct Sweep {
  const Plan *plan;
  char *folder;
  bool retry;
  Program *programs; /* sheaf, then each peer once */
  size_t program_count;
  size_t *program_of; /* by configuration */
  ProblemState *problems;
  CellState *cells;
};

static void find_peers(Sweep *sweep) {
  for (size_t c = 0; c < sweep->plan->configuration_count; c++) {
    const char *name = adapter_program(&sweep->plan->configurations[c]);
    if (!name) continue;
    size_t i = 1;
    while (i < sweep->program_count && strcmp(sweep->programs[i].name, name) != 0) i++;
    if (i == sweep->program_count)
      program_find_peer(&sweep->programs[sweep->program_count++], sweep->plan, name,
                        &sweep->programs[0]);
    sweep->program_of[c] = i;
  }
}

/* Behind an interpreter, the script is the peer's build. */
static void record_script(const Plan *plan, const TextList *command, json_t *programs) {
  if (command->count < 2 || json_object_get(programs, command->items[1])) return;
  char *path = plan_find_path(plan, command->items[1]);
  Sha256 hash;
  if (path && is_regular_file(path) && sha256_of_file(path, &hash, NULL))
    json_object_set_new(programs, command->items[1], json_string(hash.hex));
  free(path);
}

static bool record_plan(const Sweep *sweep, sheaf_error *error) {
  const Plan *plan = sweep->plan;
  json_t *problems = json_array(), *labels = json_array(), *settings = json_object(),
         *programs = json_object();
  for (size_t i = 0; i < plan->problem_count; i++)
    json_array_append_new(problems, json_of_text(plan->problems[i].name));
  for (size_t i = 0; i < plan->configuration_count; i++) {
    json_array_append_new(labels, json_string(plan->configurations[i].label));
    json_object_set(settings, plan->configurations[i].label, plan->configurations[i].settings);
    record_script(plan, &plan->configurations[i].command, programs);
  }
  for (const Program *peer = sweep->programs + 1; peer < sweep->programs + sweep->program_count;
       peer++)
    if (peer->path) json_object_set_new(programs, peer->name, json_string(peer->hash.hex));
  json_t *wanted = must_have(
      json_pack("{si ss ss? ss? ss? so so si ss sf ss so so}", "format", 1, "plan", plan->text,
                "title", plan->title, "baseline", plan->baseline, "published", plan->published,
                "problems", problems, "configurations", labels, "repeats", plan->repeats, "warmup",
                WARMUP_NAMES[plan->warmup], "timeout", plan->timeout, "build",
                sweep->programs[0].hash.hex, "programs", programs, "settings", settings));
  const bool done = manifest_merge(sweep->folder, wanted, sweep->retry, error);
  json_decref(wanted);
  return done;
}

Sweep *sweep_open(const SweepRequest *request, sheaf_error *error) {
  const Plan *plan = request->plan;
  Sweep *sweep = must_allocate(1, sizeof *sweep);
  *sweep = (Sweep){.plan = plan,
                   .folder = text_copy(request->folder),
                   .retry = request->retry,
                   .programs = must_allocate(plan->configuration_count + 1, sizeof(Program)),
                   .program_count = 1,
                   .program_of = must_allocate(plan->configuration_count, sizeof(size_t)),
                   .problems = must_allocate(plan->problem_count, sizeof(ProblemState)),
                   .cells = must_allocate(plan_cell_count(plan), sizeof(CellState))};
  char *runs = text_format("%s/runs", request->folder);
  bool open = program_find_sheaf(&sweep->programs[0], request->program, error) &&
              make_folders(request->folder, error) && make_folders(runs, error);
  free(runs);
  if (open) find_peers(sweep);
  if (open && record_plan(sweep, error)) return sweep;
  sweep_close(sweep);
  return NULL;
}

void sweep_close(Sweep *sweep) {
  if (!sweep) return;
  for (size_t i = 0; i < sweep->plan->problem_count; i++) sweep_release_problem(sweep, i);
  for (size_t i = 0; i < plan_cell_count(sweep->plan); i++) free(sweep->cells[i].unsupported);
  for (size_t i = 0; i < sweep->program_count; i++) program_free(&sweep->programs[i]);
  free(sweep->programs);
  free(sweep->program_of);
  free(sweep->problems);
  free(sweep->cells);
  free(sweep->folder);
  free(sweep);
}

static void note_missing_target(const Plan *plan, const char *name, const char *content) {
  for (size_t i = 0; i < plan->configuration_count; i++) {
    const PlanConfiguration *configuration = &plan->configurations[i];
    if (configuration->target_gap < 0 || gap_target_cost(configuration, content) > 0) continue;
    complain("%s has no frozen best cost, so target_gap does not stop its runs", name);
    return;
  }
}

bool sweep_check_problem(Sweep *sweep, size_t problem, sheaf_error *error) {
  const PlanProblem *planned = &sweep->plan->problems[problem];
  if (sweep->problems[problem].content.hex[0]) return true;
  Input input;
  if (!input_load(&input, planned->input, NULL, true, error)) return false;
  const Sha256 content = input.content_sha256;
  input_free(&input);
  json_t *contents = json_object(), *wanted = json_pack("{so}", "contents", contents);
  json_object_set_new(contents, planned->name, json_string(content.hex));
  const bool same = manifest_merge(sweep->folder, wanted, false, error);
  json_decref(wanted);
  if (!same) return false;
  sweep->problems[problem].content = content;
  note_missing_target(sweep->plan, planned->name, content.hex);
  return true;
}

/* A name for files, safe in any shell and file system. The hash keeps it unique. */
static char *file_stem(const char *problem, const char *label) {
  char *whole = text_format("%s\n%s", problem, label), *stem = NULL;
  const char *const parts[] = {basename(problem), label};
  for (size_t i = 0; i < COUNT_OF(parts); i++) {
    char slug[49] = "";
    size_t length = 0;
    for (const char *letter = parts[i]; *letter && length < sizeof slug - 1; letter++) {
      if (isalnum((unsigned char)*letter))
        slug[length++] = *letter;
      else if (length && slug[length - 1] != '-')
        slug[length++] = '-';
    }
    if (length) text_append(&stem, "%s_", slug);
  }
  text_append(&stem, "%.12s", sha256_of_bytes(whole, strlen(whole)).hex);
  free(whole);
  return stem;
}

char *sweep_log_path(const Sweep *sweep, size_t cell, int repeat) {
  char *stem = file_stem(cell_problem(sweep->plan, cell)->name,
                         cell_configuration(sweep->plan, cell)->label);
  char *path = text_format("%s/runs/%s_%d.json", sweep->folder, stem, repeat);
  free(stem);
  return path;
}

SampleState sweep_sample_state(const Sweep *sweep, size_t cell, int repeat, char **note) {
  char *path = sweep_log_path(sweep, cell, repeat), *amiss = NULL;
  Run run = {0};
  sheaf_error fault;
  SampleState state = SAMPLE_MISSING;
  if (path_exists(path) && !run_load(path, &run, &fault)) {
    amiss = text_copy(fault.message);
  } else if (run.path) {
    state = run.usable                           ? SAMPLE_USABLE
            : !strcmp(run.status, "unsupported") ? SAMPLE_UNSUPPORTED
                                                 : SAMPLE_FAILED;
    if (!run.usable)
      amiss = text_format("%s%s%s", run_outcome(&run), *run.reason ? ": " : "", run.reason);
    if (run.usable && run.cost_mismatch)
      amiss = text_format("cost mismatch: claimed %.9g, verified %.9g", run.claimed_cost,
                          run.final_cost);
  }
  if (note) *note = amiss;
  if (!note) free(amiss);
  pool_free(&run.pool);
  free(path);
  return state;
}

bool sweep_claim_problem(Sweep *sweep, size_t problem, sheaf_error *error) {
  ProblemState *state = &sweep->problems[problem];
  if (state->scratch) return true;
  if (!sweep_check_problem(sweep, problem, error)) return false;
  const char *name = sweep->plan->problems[problem].name;
  char *stem = file_stem(name, ""), *folder = realpath(sweep->folder, NULL);
  state->lock = folder_lock(sweep->folder, stem, name, error);
  if (state->lock >= 0)
    state->scratch = text_format("%s/.work/%s", folder ? folder : sweep->folder, stem);
  free(stem);
  free(folder);
  if (!state->scratch) return false;
  remove_tree(state->scratch);
  /* Another sweep may have started afresh here while the folder had no samples. */
  return make_folders(state->scratch, error) && record_plan(sweep, error);
}

void sweep_release_problem(Sweep *sweep, size_t problem) {
  ProblemState *state = &sweep->problems[problem];
  if (!state->scratch) return;
  remove_tree(state->scratch);
  free(state->scratch);
  state->scratch = NULL;
  folder_unlock(state->lock);
}

static json_t *launch_once(Launch *launch, CellState *cell, sheaf_error *error) {
  launch->unsupported = cell->unsupported;
  json_t *log = launch_sample(launch, error);
  if (!log) return NULL;
  const char *content = json_text_at(json_object_get(log, "problem"), "content_sha256", NULL);
  bool sound = !launch->program->path || program_unchanged(launch->program, error);
  if (sound && content && strcmp(content, launch->content_sha256) != 0)
    sound = problem_changed(launch->problem, error);
  if (!cell->unsupported && !strcmp(json_text_at(log, "status", ""), "unsupported"))
    cell->unsupported = text_copy(json_text_at(log, "reason", ""));
  if (!sound) json_decref(log);
  return sound ? log : NULL;
}

/* A warm-up for each problem is one for each program, kept with the first cell that runs it. */
static bool *warm_flag(Sweep *sweep, size_t cell) {
  const size_t own = cell % sweep->plan->configuration_count;
  size_t first = sweep->plan->warmup == WARMUP_PROBLEM ? 0 : own;
  while (sweep->program_of[first] != sweep->program_of[own]) first++;
  return &sweep->cells[cell - own + first].warm;
}

static json_t *launch_warm(Launch *launch, CellState *cell, bool *warm, sheaf_error *error) {
  if (!cell->unsupported && launch->configuration->impossible)
    cell->unsupported = text_copy(launch->configuration->impossible);
  if (!cell->unsupported && !launch->program->path)
    cell->unsupported = adapter_absence(launch->configuration);
  if (launch->plan->warmup != WARMUP_NONE && !*warm && !cell->unsupported) {
    json_t *discarded = launch_once(launch, cell, error);
    if (!discarded) return NULL;
    json_decref(discarded);
    *warm = !cell->unsupported;
  }
  return launch_once(launch, cell, error);
}

bool sweep_sample(Sweep *sweep, size_t cell, int repeat, int device, sheaf_error *error) {
  const Plan *plan = sweep->plan;
  const size_t problem = cell / plan->configuration_count;
  const SampleState state = sweep_sample_state(sweep, cell, repeat, NULL);
  if (state == SAMPLE_USABLE || (state != SAMPLE_MISSING && !sweep->retry)) return true;
  Launch launch = {.plan = plan,
                   .problem = cell_problem(plan, cell),
                   .configuration = cell_configuration(plan, cell),
                   .program = &sweep->programs[sweep->program_of[cell % plan->configuration_count]],
                   .content_sha256 = sweep->problems[problem].content.hex,
                   .scratch = sweep->problems[problem].scratch,
                   .device = device};
  json_t *log = launch_warm(&launch, &sweep->cells[cell], warm_flag(sweep, cell), error);
  if (!log) return false;
  json_object_set_new(json_object_get(log, "sample"), "repeat", json_integer(repeat));
  json_object_set_new(json_object_get(log, "environment"), "build",
                      json_string(sweep->programs[0].hash.hex));
  char *path = sweep_log_path(sweep, cell, repeat);
  const bool stored = store_log(log, launch.scratch, path, error);
  free(path);
  json_decref(log);
  return stored;
}
