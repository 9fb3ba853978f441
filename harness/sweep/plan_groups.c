#include "sweep/plan_parts.h"

#include "common/json.h"
#include "common/memory.h"
#include "common/message.h"
#include "peers/adapter.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

static const char *const SOLVERS[] = {"sheaf", "ceres", "command"};

/* A section's keys, after those of [sweep] that it does not set. */
typedef struct Group {
  const PlanFile *file;
  const Section *section;
  const Entry **entries;
  size_t count;
} Group;

static size_t choice_count(const Entry *entry) {
  return entry->key.style == WORDS_COMMAND ? 1 : entry->words.count;
}

static Group gather_group(const PlanFile *file, const Section *section) {
  Group group = {file, section, must_allocate(file->sweep.count + section->count, sizeof(void *)),
                 0};
  for (size_t i = 0; i < file->sweep.count; i++) {
    const Entry *entry = &file->sweep.entries[i];
    if (entry->key.kind != KEY_SWEEP && !section_entry(section, entry->key.name))
      group.entries[group.count++] = entry;
  }
  for (size_t i = 0; i < section->count; i++) group.entries[group.count++] = &section->entries[i];
  return group;
}

/* Each of these sets one key, and returns the value's canonical spelling or NULL. */

static char *set_solver(PlanConfiguration *made, const char *word, sheaf_error *error) {
  for (size_t i = 0; i < COUNT_OF(SOLVERS); i++) {
    made->solver = (SolverKind)i;
    if (text_same_name(word, SOLVERS[i])) return text_copy(SOLVERS[i]);
  }
  set_error(error, SHEAF_BAD_INPUT, "solver is sheaf, ceres or command, not '%s'", word);
  return NULL;
}

static char *set_gap(PlanConfiguration *made, const char *word, sheaf_error *error) {
  if (text_same_name(word, "none")) return text_copy("none");
  const bool percent = text_ends_with(word, "%");
  char *digits = must_have(strndup(word, strlen(word) - percent));
  const bool valid = text_to_number(digits, &made->target_gap) && made->target_gap >= 0;
  free(digits);
  if (percent) made->target_gap /= 100;
  if (valid) return text_format("%.12g", made->target_gap);
  set_error(error, SHEAF_BAD_INPUT, "target_gap needs a share such as 0.001 or 0.1%%, not '%s'",
            word);
  return NULL;
}

static char *set_command(PlanConfiguration *made, const TextList *words) {
  for (size_t i = 0; i < words->count; i++) text_list_add(&made->command, words->items[i]);
  return shell_command(words->items);
}

static char *set_preparation(PlanConfiguration *made, const char *name, const char *word,
                             sheaf_error *error) {
  if (!preparation_set(&made->preparation, name, word, error)) return NULL;
  double number = 0;
  const bool real = preparation_option(name)->type == SHEAF_OPTION_NUMBER;
  char *value = text_copy(real && text_to_number(word, &number) ? number_text(number).text : word);
  for (char *letter = value; *letter; letter++) *letter = (char)tolower((unsigned char)*letter);
  return value;
}

static char *set_option(PlanConfiguration *made, const char *name, const char *word,
                        sheaf_error *error) {
  if (sheaf_options_set(made->options, name, word, error) != SHEAF_OK) return NULL;
  const char *value = sheaf_options_get(made->options, name);
  text_list_format(&made->flags, "--%s=%s", name, value);
  return text_copy(value);
}

static char *set_key(PlanConfiguration *made, const Entry *entry, const char *word,
                     sheaf_error *error) {
  const char *name = entry->key.name;
  if (entry->key.kind == KEY_SOLVER) return set_option(made, name, word, error);
  if (entry->key.kind == KEY_PREPARATION) return set_preparation(made, name, word, error);
  if (!strcmp(name, "solver")) return set_solver(made, word, error);
  if (!strcmp(name, "target_gap")) return set_gap(made, word, error);
  if (!strcmp(name, "command")) return set_command(made, &entry->words);
  if (entry->key.kind == KEY_PEER)
    text_list_format(&made->flags, "--%s=%s", name + strlen(PEER_PREFIX), word);
  return text_copy(word);
}

/* A value such as "jacobi" speaks for itself; a number or "auto" needs its key. */
static void extend_label(PlanConfiguration *made, const Key *key, const char *value) {
  static const char *const VAGUE[] = {"auto", "none", "true", "false"};
  bool named = !isalpha((unsigned char)*value) || key->style == WORDS_SETS;
  for (size_t i = 0; i < COUNT_OF(VAGUE); i++) named |= !strcmp(value, VAGUE[i]);
  const char *name = key->name + (key->kind == KEY_PEER ? strlen(PEER_PREFIX) : 0);
  text_append(&made->label, "%s %s%s%s", strcmp(made->label, made->group) ? "" : ":",
              named ? name : "", named ? "=" : "", value);
}

static bool check_entry(const PlanConfiguration *made, const Key *key, sheaf_error *error) {
  const char *needed = NULL;
  if (key->kind == KEY_PEER && made->solver == SOLVER_SHEAF) needed = "ceres or command";
  if (!strcmp(key->name, "program") && made->solver != SOLVER_CERES) needed = "ceres";
  if (!strcmp(key->name, "command") && made->solver != SOLVER_COMMAND) needed = "command";
  if (needed)
    return set_error(error, SHEAF_BAD_INPUT, "'%s' needs solver = %s, which [%s] does not have",
                     key->name, needed, made->group);
  if (!strcmp(key->name, "solver") && made->solver == SOLVER_COMMAND && !made->command.count)
    return set_error(error, SHEAF_BAD_INPUT,
                     "solver = command needs 'command = PROGRAM {input} {log} {output}'");
  if (!strcmp(key->name, "target_cost") && made->target_gap >= 0)
    return set_error(error, SHEAF_BAD_INPUT, "[%s] has both target_cost and target_gap",
                     made->group);
  return strcmp(key->name, "command") != 0 || adapter_check(made, error);
}

/* Combination number `index` of `total`, with the last key varying fastest. */
static bool make_configuration(const Group *group, size_t index, size_t total,
                               PlanConfiguration *made, sheaf_error *error) {
  *made = (PlanConfiguration){.label = text_copy(group->section->name),
                              .group = text_copy(group->section->name),
                              .settings = json_object(),
                              .target_gap = -1};
  if (sheaf_options_create(&made->options, error) != SHEAF_OK) return false;
  for (size_t i = 0; i < group->count; i++) {
    const Entry *entry = group->entries[i];
    total /= choice_count(entry);
    const size_t choice = index / total % choice_count(entry);
    char *value = set_key(made, entry, entry->words.items[choice], error);
    if (!value) return plan_fault(group->file, entry->word_lines[choice], error);
    json_object_set_new(made->settings, entry->key.name, json_of_text(value));
    if (choice_count(entry) > 1) extend_label(made, &entry->key, value);
    free(value);
  }
  for (size_t i = 0; i < group->count; i++)
    if (!check_entry(made, &group->entries[i]->key, error))
      return plan_fault(group->file, group->entries[i]->line, error);
  sheaf_error refusal;
  if (made->solver == SOLVER_SHEAF && sheaf_options_check(made->options, &refusal) != SHEAF_OK)
    made->impossible = text_copy(refusal.message);
  return true;
}

static bool expand_group(Plan *plan, const Group *group, json_t *labels, sheaf_error *error) {
  const size_t room = MAX_CELLS / plan->problem_count - plan->configuration_count;
  size_t total = 1;
  for (size_t i = 0; i < group->count && total <= room; i++)
    total *= choice_count(group->entries[i]);
  if (total > room) {
    set_error(error, SHEAF_BAD_INPUT,
              "with [%s] the sweep has more than %d cells (problems times configurations)",
              group->section->name, MAX_CELLS);
    return plan_fault(group->file, group->section->line, error);
  }
  plan->configurations = must_reallocate(plan->configurations, plan->configuration_count + total,
                                         sizeof(PlanConfiguration));
  for (size_t i = 0; i < total; i++) {
    PlanConfiguration *made = &plan->configurations[plan->configuration_count++];
    if (!make_configuration(group, i, total, made, error)) return false;
    if (json_object_get(labels, made->label)) {
      set_error(error, SHEAF_BAD_INPUT, "'%s' comes twice; a list repeats a value", made->label);
      return plan_fault(group->file, group->section->line, error);
    }
    json_object_set_new(labels, made->label, json_true());
  }
  return true;
}

bool plan_add_configurations(Plan *plan, const PlanFile *file, sheaf_error *error) {
  const Section only = {.name = "default", .line = file->sweep.line};
  json_t *labels = json_object();
  bool sound = true;
  for (size_t i = 0; sound && (i < file->group_count || i == 0); i++) {
    const Group group = gather_group(file, file->group_count ? &file->groups[i] : &only);
    sound = expand_group(plan, &group, labels, error);
    free(group.entries);
  }
  json_decref(labels);
  return sound;
}

void plan_configuration_free(PlanConfiguration *configuration) {
  free(configuration->label);
  free(configuration->group);
  free(configuration->impossible);
  json_decref(configuration->settings);
  sheaf_options_free(configuration->options);
  text_list_free(&configuration->flags);
  text_list_free(&configuration->command);
}
