#include "cli/solve_request.h"

#include "cli/destinations.h"
#include "common/memory.h"
#include "common/message.h"
#include "common/suggestion.h"
#include "ranks/job.h"

#include <stdlib.h>
#include <string.h>

SolveRequest solve_request_new(void) {
  SolveRequest request = {0};
  sheaf_options_create(&request.options, NULL);
  must_have(request.options);
  return request;
}

void solve_request_free(SolveRequest *request) { sheaf_options_free(request->options); }

bool take_preparation_flag(Preparation *preparation, FlagReader *flags, sheaf_error *error) {
  const sheaf_option_info *option = preparation_option(flags->name);
  if (!option) return set_error(error, SHEAF_BAD_OPTION, "unknown option '%s'", flags->name);
  const char *value = flag_option_value(flags, option, error);
  return value && preparation_set(preparation, option->name, value, error);
}

/* The library suggests its own names, unless one of the program's is nearer. */
static bool refuse_unknown(SolveRequest *request, const char *name, sheaf_error *error) {
  static const char *const OWN_FLAGS[] = {"log", "output", "quiet", "help", "transport"};
  Suggestion suggestion = {.word = name};
  for (size_t i = 0; sheaf_option_at(i); i++)
    suggestion_offer(&suggestion, sheaf_option_at(i)->name);
  const char *nearest_in_library = suggestion.nearest;
  for (size_t i = 0; i < COUNT_OF(OWN_FLAGS); i++) suggestion_offer(&suggestion, OWN_FLAGS[i]);
  for (const char *const *flag = request->other_flags; flag && *flag; flag++)
    suggestion_offer(&suggestion, *flag);
  for (size_t i = 0; preparation_option_at(i); i++)
    suggestion_offer(&suggestion, preparation_option_at(i)->name);
  if (suggestion.nearest == nearest_in_library)
    return sheaf_options_set(request->options, name, "", error) == SHEAF_OK;
  return set_error(error, SHEAF_BAD_OPTION, "unknown option '%s'; did you mean '%s'?", name,
                   suggestion.nearest);
}

/* A repeated list adds to the earlier one, unless one of them is a word that stands alone. */
static bool extend_list(sheaf_options *options, const sheaf_option_info *option,
                        const char *value) {
  if (option->type != SHEAF_OPTION_SET || !sheaf_options_given(options, option->name)) return false;
  char *both = text_format("%s,%s", sheaf_options_get(options, option->name), value);
  const bool extended = sheaf_options_set(options, option->name, both, NULL) == SHEAF_OK;
  free(both);
  return extended;
}

static bool take_solver_flag(SolveRequest *request, FlagReader *flags, sheaf_error *error) {
  const sheaf_option_info *option;
  for (size_t i = 0; (option = sheaf_option_at(i)); i++) {
    if (!flag_is(flags, option->name)) continue;
    const char *value = flag_option_value(flags, option, error);
    return value && (extend_list(request->options, option, value) ||
                     sheaf_options_set(request->options, option->name, value, error) == SHEAF_OK);
  }
  return refuse_unknown(request, flags->name, error);
}

static bool take_destination(SolveRequest *request, FlagReader *flags, const char **path,
                             sheaf_error *error) {
  *path = destination_named(flag_value(flags, error));
  if (!*path) return false;
  if (is_standard_output(*path)) request->quiet = true; /* the table would spoil the file */
  return **path || set_error(error, SHEAF_BAD_OPTION, "--%s needs a path", flags->name);
}

bool solve_request_take(SolveRequest *request, FlagReader *flags, sheaf_error *error) {
  if (!*flags->name) return flag_operand(flags, "INPUT", &request->input, error);
  if (flag_is(flags, "help")) return flag_switch(flags, &request->help, error);
  if (flag_is(flags, "quiet")) return flag_switch(flags, &request->quiet, error);
  if (flag_is(flags, "log")) return take_destination(request, flags, &request->log_path, error);
  if (flag_is(flags, "output"))
    return take_destination(request, flags, &request->output_path, error);
  if (flag_is(flags, "transport")) return job_set_transport(flag_value(flags, error), error);
  if (preparation_option(flags->name))
    return take_preparation_flag(&request->preparation, flags, error);
  return take_solver_flag(request, flags, error);
}

bool solve_request_read(SolveRequest *request, char **words, sheaf_error *error) {
  for (FlagReader flags = {.words = words}; flag_next(&flags);)
    if (!solve_request_take(request, &flags, error)) return false;
  return true;
}

void add_preparation_flags(const char *text, TextList *words) {
  while (*text) {
    const size_t length = strcspn(text, ",");
    text_list_format(words, "--%.*s", (int)length, text);
    text += length + (text[length] == ',');
  }
}

void solve_request_words(const SolveRequest *request, TextList *words) {
  const sheaf_option_info *option;
  for (size_t i = 0; (option = sheaf_option_at(i)); i++)
    if (sheaf_options_given(request->options, option->name))
      text_list_format(words, "--%s=%s", option->name,
                       sheaf_options_get(request->options, option->name));
  char *preparation = preparation_text(&request->preparation);
  add_preparation_flags(preparation, words);
  free(preparation);
  if (request->log_path) text_list_format(words, "--log=%s", request->log_path);
  if (request->output_path) text_list_format(words, "--output=%s", request->output_path);
  text_list_format(words, "%s%s", *request->input == '-' ? "./" : "", request->input);
}

void add_missing_options(sheaf_options *options, const sheaf_options *from) {
  const sheaf_option_info *option;
  for (size_t i = 0; (option = sheaf_option_at(i)); i++)
    if (sheaf_options_given(from, option->name) && !sheaf_options_given(options, option->name))
      sheaf_options_set(options, option->name, sheaf_options_get(from, option->name), NULL);
}
