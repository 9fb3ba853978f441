#include "peers/adapter.h"

#include "common/json.h"
#include "common/memory.h"
#include "common/message.h"
#include "sweep/plan_keys.h"

#include <stdlib.h>
#include <string.h>

static const AdapterFiles PLACEHOLDERS = {"{input}", "{log}", "{output}"};
static const char ALL_OPTIONS[] = "{options}";

const char *adapter_program(const PlanConfiguration *configuration) {
  if (configuration->solver == SOLVER_SHEAF) return NULL;
  if (configuration->solver == SOLVER_COMMAND) return configuration->command.items[0];
  return json_text_at(configuration->settings, "program", "sheaf-ceres");
}

char *adapter_absence(const PlanConfiguration *configuration) {
  return text_format("the program %s was not found%s", adapter_program(configuration),
                     configuration->solver == SOLVER_CERES
                         ? "; it is built when CMake finds Ceres Solver (libceres-dev)"
                         : ", or may not be run");
}

const char *adapter_solver_name(const PlanConfiguration *configuration) {
  return strcmp(configuration->group, "sheaf") != 0 ? configuration->group : "command";
}

/* The name in a placeholder at the start of `text`, or NULL. Other braces are plain text. */
static char *placeholder_at(const char *text) {
  const size_t length =
      *text == '{' ? strspn(text + 1, "abcdefghijklmnopqrstuvwxyz0123456789_") : 0;
  return length && text[1 + length] == '}' ? must_have(strndup(text + 1, length)) : NULL;
}

static const char *placeholder_value(const PlanConfiguration *configuration,
                                     const AdapterFiles *files, const char *name) {
  if (!strcmp(name, "input")) return files->input;
  if (!strcmp(name, "log")) return files->log;
  if (!strcmp(name, "output")) return files->output;
  char *key = text_format(PEER_PREFIX "%s", name);
  const char *value = json_text_at(configuration->settings, key, NULL);
  free(key);
  return value ? value : sheaf_options_get(configuration->options, name);
}

/* NULL, with an error, for an unknown placeholder. "{{" is a brace. */
static char *fill_word(const PlanConfiguration *configuration, const AdapterFiles *files,
                       double target_cost, const char *word, sheaf_error *error) {
  char *filled = text_copy("");
  while (filled && *word) {
    char *name = placeholder_at(word);
    const char *value = name ? placeholder_value(configuration, files, name) : NULL;
    if (!name) {
      const size_t length = 1 + strcspn(word + 1, "{");
      text_append(&filled, "%.*s", (int)length, word);
      word += length + text_starts_with(word, "{{");
    } else if (value) {
      const bool target = target_cost > 0 && !strcmp(name, "target_cost");
      text_append(&filled, "%s", target ? number_text(target_cost).text : value);
      word += strlen(name) + 2;
    } else {
      set_error(error, SHEAF_BAD_INPUT,
                "{%s} is not {input}, {log}, {output}, a solver option or a " PEER_PREFIX
                "NAME of this group; write {{ for a brace",
                name);
      free(filled);
      filled = NULL;
    }
    free(name);
  }
  return filled;
}

static bool mentions(const TextList *command, const char *placeholder) {
  for (size_t i = 0; i < command->count; i++)
    if (strstr(command->items[i], placeholder)) return true;
  return false;
}

bool adapter_check(const PlanConfiguration *configuration, sheaf_error *error) {
  const TextList *command = &configuration->command;
  for (size_t i = 0; i < command->count; i++) {
    if (!strcmp(command->items[i], ALL_OPTIONS)) continue;
    char *filled = fill_word(configuration, &PLACEHOLDERS, 0, command->items[i], error);
    if (!filled) return false;
    free(filled);
  }
  return (mentions(command, PLACEHOLDERS.input) && mentions(command, PLACEHOLDERS.log) &&
          mentions(command, PLACEHOLDERS.output)) ||
         set_error(error, SHEAF_BAD_INPUT, "a command needs {input}, {log} and {output}");
}

void add_solver_flags(const PlanConfiguration *configuration, double target_cost, TextList *words) {
  for (size_t i = 0; i < configuration->flags.count; i++)
    text_list_add(words, configuration->flags.items[i]);
  if (target_cost > 0) text_list_format(words, "--target_cost=%s", number_text(target_cost).text);
}

TextList adapter_command(const PlanConfiguration *configuration, const AdapterFiles *files,
                         double target_cost) {
  static char *const CERES[] = {"",         "{input}",  "--log",     "{log}",
                                "--output", "{output}", "{options}", NULL};
  char *const *pattern =
      configuration->solver == SOLVER_CERES ? CERES : configuration->command.items;
  TextList words = {0};
  text_list_add(&words, adapter_program(configuration));
  while (*++pattern) {
    if (!strcmp(*pattern, ALL_OPTIONS)) {
      add_solver_flags(configuration, target_cost, &words);
      continue;
    }
    char *word =
        fill_word(configuration, files ? files : &PLACEHOLDERS, target_cost, *pattern, NULL);
    text_list_add(&words, word);
    free(word);
  }
  return words;
}
