#include "sweep/plan_parts.h"

#include "common/files.h"
#include "common/memory.h"
#include "common/message.h"
#include "common/suggestion.h"
#include "report/folder.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { PLAN_FORMAT = 1, MAX_TIMEOUT = 10000000 };

const char *const WARMUP_NAMES[WARMUP_COUNT] = {"cell", "problem", "none"};

static bool read_shipped(const char *name, Plan *plan, size_t *size, sheaf_error *error) {
  char *names = NULL;
  for (const ShippedPlan *shipped = SHIPPED_PLANS; shipped->name && !plan->text; shipped++) {
    text_append(&names, "%s%s", names ? ", " : "", shipped->name);
    if (text_same_name(name, shipped->name)) plan->text = text_copy(shipped->text);
  }
  if (plan->text) *size = strlen(plan->text);
  if (!plan->text)
    set_error(error, SHEAF_BAD_INPUT, "%s: %s, and not a shipped plan (%s)", name,
              is_folder(name) ? "a folder" : "no such file", names);
  free(names);
  return plan->text;
}

static bool read_text(const char *path, Plan *plan, size_t *size, sheaf_error *error) {
  FILE *stream = fopen(path, "rbe");
  plan->text = must_allocate(MAX_PLAN_BYTES + 2, 1);
  if (stream) *size = fread(plan->text, 1, MAX_PLAN_BYTES + 1, stream);
  const int cause = !stream || ferror(stream) ? errno : 0;
  if (stream) fclose(stream);
  if (cause) return set_error(error, SHEAF_BAD_INPUT, "cannot read %s: %s", path, strerror(cause));
  return *size <= MAX_PLAN_BYTES ||
         set_error(error, SHEAF_BAD_INPUT, "%s: a plan may have %d bytes", path, MAX_PLAN_BYTES);
}

/* Leaves `*value` alone if the plan lacks the key. */
static bool read_amount(const PlanFile *file, const char *key, double lowest, double highest,
                        double *value, sheaf_error *error) {
  const Entry *entry = section_entry(&file->sweep, key);
  if (!entry) return true;
  const bool whole = entry->key.style == WORDS_INTEGERS;
  if (entry->words.count == 1 && text_to_number(entry->words.items[0], value) && *value >= lowest &&
      *value <= highest && (!whole || *value == floor(*value)))
    return true;
  if (!strcmp(key, "format"))
    set_error(error, SHEAF_BAD_INPUT, "this release reads plans of format %d", PLAN_FORMAT);
  else
    set_error(error, SHEAF_BAD_INPUT, "%s needs one %s from %.15g to %.15g", key,
              whole ? "whole number" : "number of seconds", lowest, highest);
  return plan_fault(file, entry->line, error);
}

static char *copy_value(const PlanFile *file, const char *key) {
  const Entry *entry = section_entry(&file->sweep, key);
  return entry ? text_copy(entry->words.items[0]) : NULL;
}

static bool read_warmup(const PlanFile *file, Plan *plan, sheaf_error *error) {
  const Entry *entry = section_entry(&file->sweep, "warmup");
  for (plan->warmup = WARMUP_CELL; plan->warmup < WARMUP_COUNT; plan->warmup++)
    if (!entry || text_same_name(entry->words.items[0], WARMUP_NAMES[plan->warmup])) return true;
  set_error(error, SHEAF_BAD_INPUT, "warmup is cell, problem or none, not '%s'",
            entry->words.items[0]);
  return plan_fault(file, entry->line, error);
}

static bool read_published(const PlanFile *file, Plan *plan, sheaf_error *error) {
  const Entry *entry = section_entry(&file->sweep, "published");
  if (!entry) return true;
  plan->published = text_copy(PUBLISHED_CERES_CGNR);
  if (text_same_name(entry->words.items[0], plan->published)) return true;
  set_error(error, SHEAF_BAD_INPUT, "there are no published figures called '%s', only '%s'",
            entry->words.items[0], plan->published);
  return plan_fault(file, entry->line, error);
}

static bool read_settings(const PlanFile *file, Plan *plan, sheaf_error *error) {
  double format = PLAN_FORMAT, repeats = 5;
  plan->timeout = 600;
  if (!read_amount(file, "format", PLAN_FORMAT, PLAN_FORMAT, &format, error) ||
      !read_amount(file, "repeats", 1, MAX_REPEATS, &repeats, error) ||
      !read_warmup(file, plan, error) ||
      !read_amount(file, "timeout", 0.001, MAX_TIMEOUT, &plan->timeout, error))
    return false;
  plan->repeats = (int)repeats;
  plan->title = copy_value(file, "title");
  return read_published(file, plan, error);
}

static bool read_problems(const PlanFile *file, Plan *plan, json_t *known, sheaf_error *error) {
  const Entry *entry = section_entry(&file->sweep, "problems");
  if (!entry) {
    set_error(error, SHEAF_BAD_INPUT, "a plan needs a section [sweep] with 'problems = ...'");
    return plan_fault(file, file->sweep.line ? file->sweep.line : 1, error);
  }
  for (size_t i = 0; i < entry->words.count; i++)
    if (!plan_add_problems(plan, entry->words.items[i], known, error))
      return plan_fault(file, entry->word_lines[i], error);
  return true;
}

/* Paths on the command line start from the working folder. One path needs no quotes of its own
 * within the shell's. */
static bool replace_problems(const char *list, Plan *plan, json_t *known, sheaf_error *error) {
  TextList words = {0};
  char *root = plan->root;
  plan->root = ".";
  if (path_exists(list)) text_list_add(&words, list);
  bool sound = (words.count || split_words(list, WORDS_LIST, &words, error)) &&
               (words.count || set_error(error, SHEAF_BAD_INPUT, "the list is empty"));
  for (size_t i = 0; sound && i < words.count; i++)
    sound = plan_add_problems(plan, words.items[i], known, error);
  plan->root = root;
  text_list_free(&words);
  return sound || locate_error(error, "--problems");
}

static bool read_baseline(const PlanFile *file, Plan *plan, sheaf_error *error) {
  const Entry *entry = section_entry(&file->sweep, "baseline");
  if (!entry) return true;
  Suggestion suggestion = {.word = entry->words.items[0]};
  for (size_t i = 0; i < 2 * plan->configuration_count; i++) {
    const PlanConfiguration *candidate = &plan->configurations[i / 2];
    const char *name = i % 2 ? candidate->group : candidate->label;
    suggestion_offer(&suggestion, name);
    if (strcasecmp(name, suggestion.word) != 0) continue;
    plan->baseline = text_copy(name);
    return true;
  }
  set_error(error, SHEAF_BAD_INPUT, "the baseline '%s' is no group or configuration, such as '%s'",
            suggestion.word,
            suggestion.nearest ? suggestion.nearest : plan->configurations[0].label);
  return plan_fault(file, entry->line, error);
}

bool plan_load(const PlanRequest *request, Plan *plan, sheaf_error *error) {
  const bool shipped = !path_exists(request->name) || is_folder(request->name);
  *plan = (Plan){.root = request->root                    ? text_copy(request->root)
                         : is_regular_file(request->name) ? parent_folder(request->name)
                                                          : text_copy(".")};
  PlanFile file = {.name = request->name};
  json_t *known = json_object();
  size_t size = 0;
  const bool sound =
      (is_folder(plan->root) ||
       set_error(error, SHEAF_BAD_INPUT, "--root: %s is no folder", plan->root)) &&
      (shipped ? read_shipped : read_text)(request->name, plan, &size, error) &&
      plan_file_parse(&file, plan->text, size, error) && read_settings(&file, plan, error) &&
      (request->problems ? replace_problems(request->problems, plan, known, error)
                         : read_problems(&file, plan, known, error)) &&
      plan_add_configurations(plan, &file, error) && read_baseline(&file, plan, error);
  if (request->repeats) plan->repeats = request->repeats;
  json_decref(known);
  plan_file_free(&file);
  if (!sound) plan_free(plan);
  return sound;
}

void plan_free(Plan *plan) {
  for (size_t i = 0; i < plan->problem_count; i++) {
    free(plan->problems[i].name);
    free(plan->problems[i].input);
  }
  for (size_t i = 0; i < plan->configuration_count; i++)
    plan_configuration_free(&plan->configurations[i]);
  free(plan->problems);
  free(plan->configurations);
  free(plan->text);
  free(plan->root);
  free(plan->title);
  free(plan->baseline);
  free(plan->published);
  *plan = (Plan){0};
}

size_t plan_cell_count(const Plan *plan) { return plan->problem_count * plan->configuration_count; }

const PlanProblem *cell_problem(const Plan *plan, size_t cell) {
  return &plan->problems[cell / plan->configuration_count];
}

const PlanConfiguration *cell_configuration(const Plan *plan, size_t cell) {
  return &plan->configurations[cell % plan->configuration_count];
}
