#include "profile/replay.h"

#include "common/files.h"
#include "common/json.h"
#include "common/memory.h"
#include "common/message.h"

#include <stdlib.h>
#include <string.h>

/* A sweep logs its `sheaf solve` line, also for a sample that crashed or ran out of time. */
static void add_sample_words(const json_t *command, TextList *words) {
  for (size_t i = 2; i < json_array_size(command); i++)
    if (json_is_string(json_array_get(command, i)))
      text_list_add(words, json_string_value(json_array_get(command, i)));
}

static void add_solve_words(const json_t *log, TextList *words) {
  const json_t *problem = json_object_get(log, "problem");
  const char *name, *input = json_text_at(problem, "name", NULL);
  json_t *value;
  if (!input) return;
  json_object_foreach(json_object_get(log, "options_given"), name, value) {
    char *text = json_is_string(value) ? text_copy(json_string_value(value))
                                       : must_have(json_dumps(value, JSON_ENCODE_ANY));
    text_list_format(words, "--%s=%s", name, text);
    free(text);
  }
  add_preparation_flags(json_text_at(problem, "preparation", ""), words);
  text_list_add(words, "--");
  text_list_add(words, input);
}

static bool read_log(Replay *replay, const json_t *log, sheaf_error *error) {
  const char *solver = json_text_at(log, "solver", "sheaf");
  if (strcmp(solver, "sheaf") != 0)
    return set_error(error, SHEAF_BAD_INPUT, "this is a run of %s; only Sheaf's can be replayed",
                     solver);
  add_sample_words(json_object_get(json_object_get(log, "sample"), "command"), &replay->words);
  if (!replay->words.count) add_solve_words(log, &replay->words);
  snprintf(replay->content_sha256.hex, sizeof replay->content_sha256.hex, "%s",
           json_text_at(json_object_get(log, "problem"), "content_sha256", ""));
  return replay->words.count ||
         set_error(error, SHEAF_BAD_INPUT, "this is no run log: it names no problem");
}

bool replay_complete(Replay *replay, const char *log_path, SolveRequest *request,
                     sheaf_error *error) {
  if (is_folder(log_path))
    return set_error(error, SHEAF_BAD_INPUT,
                     "%s is a folder; name the log of one sample, such as DIR/runs/NAME.json",
                     log_path);
  json_t *log = load_json(log_path, error);
  if (!log) return false;
  /* Files that the logged line wrote are not taken over. */
  SolveRequest logged = solve_request_new();
  const bool read =
      read_log(replay, log, error) && solve_request_read(&logged, replay->words.items, error);
  if (read) {
    char *preparation = preparation_text(&request->preparation);
    if (!*preparation) request->preparation = logged.preparation;
    if (!request->input) request->input = logged.input;
    add_missing_options(request->options, logged.options);
    free(preparation);
  }
  solve_request_free(&logged);
  json_decref(log);
  return read || locate_error(error, log_path);
}

void replay_free(Replay *replay) { text_list_free(&replay->words); }
