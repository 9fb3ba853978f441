#include "options/options.h"

#include "options/spelling.h"
#include "support/error.h"
#include "support/number_text.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char BLANKS[] = " \t\r\n";

static int *integer_of(Settings *settings, const Option *option) {
  return (int *)((char *)settings + option->offset);
}

static double *number_of(Settings *settings, const Option *option) {
  return (double *)((char *)settings + option->offset);
}

static int find_option(const char *name) {
  for (int i = 0; name && option_at(i); i++)
    if (same_word(name, strlen(name), option_at(i)->info.name)) return i;
  return -1;
}

static sheaf_status unknown_option(const char *name, sheaf_error *error) {
  const char *nearest = NULL;
  size_t least = strlen(name) / 3 + 2;
  for (size_t i = 0; option_at(i); i++) {
    const char *known = option_at(i)->info.name;
    const size_t edits = edit_distance(name, known);
    const size_t distance = strlen(name) > 3 && edits > 2 && strstr(known, name) ? 2 : edits;
    if (distance >= least) continue;
    least = distance;
    nearest = known;
  }
  if (!nearest) return fail(error, SHEAF_BAD_OPTION, "unknown option '%.200s'", name);
  return fail(error, SHEAF_BAD_OPTION, "unknown option '%.200s'; did you mean '%s'?", name,
              nearest);
}

static sheaf_status parse_choice(const sheaf_option_info *info, const char *word, size_t length,
                                 int *choice, sheaf_error *error) {
  char valid[400] = "";
  for (int i = 0; info->choices[i]; i++) {
    if (same_word(word, length, info->choices[i])) {
      *choice = i;
      return SHEAF_OK;
    }
    list_append(valid, sizeof valid, ", ", info->choices[i]);
  }
  return fail(error, SHEAF_BAD_OPTION, "%s cannot be '%.*s'; valid values: %s", info->name,
              length < 200 ? (int)length : 200, word, valid);
}

/* A set is a bit for each choice. The first two, auto and none, stand alone. */
static sheaf_status parse_set(const sheaf_option_info *info, const char *text, int *set,
                              sheaf_error *error) {
  static const char SEPARATORS[] = ", \t\r\n";
  int bits = 0;
  for (text += strspn(text, SEPARATORS); *text; text += strspn(text, SEPARATORS)) {
    const size_t length = strcspn(text, SEPARATORS);
    int choice = 0;
    TRY(parse_choice(info, text, length, &choice, error));
    bits |= 1 << choice;
    text += length;
  }
  if ((bits & (CONSTANT_AUTO | CONSTANT_NONE)) && (bits & (bits - 1)))
    return fail(error, SHEAF_BAD_OPTION, "%s: auto and none cannot be listed with other values",
                info->name);
  *set = bits ? bits : CONSTANT_NONE;
  return SHEAF_OK;
}

static sheaf_status parse_number(const Option *option, const char *text, size_t length,
                                 double *number, sheaf_error *error) {
  const bool whole = option->info.type == SHEAF_OPTION_INTEGER;
  if (!parse_double(text, text + length, number) || !isfinite(*number) ||
      (whole && *number != floor(*number)))
    return fail(error, SHEAF_BAD_OPTION, "%s needs a %snumber, not '%.200s'%s", option->info.name,
                whole ? "whole " : "", text,
                strchr(text, ',') ? " (write a decimal point, and no commas)" : "");
  if (*number >= option->lowest && *number <= option->highest) return SHEAF_OK;
  char limit[32];
  const bool low = *number < option->lowest;
  format_double(low ? option->lowest : option->highest, limit);
  return fail(error, SHEAF_BAD_OPTION, "%s must be at %s %s, not %.200s", option->info.name,
              low ? "least" : "most", limit, text);
}

/* Changes the settings only if the text is valid. */
static sheaf_status parse_value(Settings *settings, const Option *option, const char *text,
                                sheaf_error *error) {
  text += strspn(text, BLANKS);
  size_t length = strlen(text);
  while (length && strchr(BLANKS, text[length - 1])) length--;
  if (option->info.type == SHEAF_OPTION_SET)
    return parse_set(&option->info, text, integer_of(settings, option), error);
  if (option->info.choices)
    return parse_choice(&option->info, text, length, integer_of(settings, option), error);
  double number = 0;
  TRY(parse_number(option, text, length, &number, error));
  if (option->info.type == SHEAF_OPTION_NUMBER)
    *number_of(settings, option) = number;
  else
    *integer_of(settings, option) = (int)number;
  return SHEAF_OK;
}

static void describe(Settings *settings, const Option *option, char text[OPTION_TEXT_SIZE]) {
  const char *const *choices = option->info.choices;
  text[0] = '\0';
  if (option->info.type == SHEAF_OPTION_NUMBER) {
    format_double(*number_of(settings, option), text);
  } else if (option->info.type == SHEAF_OPTION_INTEGER) {
    snprintf(text, OPTION_TEXT_SIZE, "%d", *integer_of(settings, option));
  } else {
    const int value = *integer_of(settings, option);
    const int bits = option->info.type == SHEAF_OPTION_SET ? value : 1 << value;
    for (int i = 0; choices[i]; i++)
      if (bits >> i & 1) list_append(text, OPTION_TEXT_SIZE, ",", choices[i]);
  }
}

void options_describe(sheaf_options *options) {
  for (size_t i = 0; option_at(i); i++)
    describe(&options->settings, option_at(i), options->text[i]);
}

/* Options that were not given follow the preset. */
static void apply_defaults(sheaf_options *options) {
  const bool ceres = options->settings.preset == PRESET_CERES;
  for (size_t i = 0; option_at(i); i++) {
    const Option *option = option_at(i);
    const char *value =
        ceres && option->ceres_value ? option->ceres_value : option->info.default_value;
    if (!options->given[i]) parse_value(&options->settings, option, value, NULL);
  }
  options_describe(options);
}

void options_reset(sheaf_options *options) {
  memset(options, 0, sizeof *options);
  apply_defaults(options);
}

sheaf_status sheaf_options_create(sheaf_options **options, sheaf_error *error) {
  if (!options) return fail(error, SHEAF_BAD_INPUT, "sheaf_options_create was given NULL");
  *options = malloc(sizeof **options);
  if (!*options) return fail_host_memory(error, sizeof **options, "options");
  options_reset(*options);
  return SHEAF_OK;
}

void sheaf_options_free(sheaf_options *options) { free(options); }

sheaf_status sheaf_options_set(sheaf_options *options, const char *name, const char *value,
                               sheaf_error *error) {
  if (!options) return fail(error, SHEAF_BAD_INPUT, "the options are NULL");
  if (!name || !value) return fail(error, SHEAF_BAD_OPTION, "an option needs a name and a value");
  const int index = find_option(name);
  if (index < 0) return unknown_option(name, error);
  TRY(parse_value(&options->settings, option_at(index), value, error));
  options->given[index] = true;
  apply_defaults(options);
  return SHEAF_OK;
}

const char *sheaf_options_get(const sheaf_options *options, const char *name) {
  const int index = find_option(name);
  return !options || index < 0 ? NULL : options->text[index];
}

bool sheaf_options_given(const sheaf_options *options, const char *name) {
  const int index = find_option(name);
  return options && index >= 0 && options->given[index];
}
