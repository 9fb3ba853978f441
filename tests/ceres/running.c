#include "running.h"

#include "common/json.h"
#include "common/text.h"
#include "support/program.h"
#include "support/scratch.h"
#include "support/testing.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

json_t *run_driver(const char *input, const char *options, int exit_status) {
  const char *log_path = scratch_path("run.json");
  TextList argv = {0};
  text_list_add(&argv, CERES_DRIVER);
  text_list_add(&argv, input);
  text_list_format(&argv, "--log=%s", log_path);
  text_list_format(&argv, "--output=%s", scratch_path("refined.txt"));
  text_list_add(&argv, "--num-threads=1");
  char *words = text_copy(options), *rest = words;
  for (const char *word; (word = strsep(&rest, " "));) text_list_format(&argv, "--%s", word);
  free(words);

  const Outcome outcome = finish_program(start_program((const char *const *)argv.items));
  text_list_free(&argv);
  assert_exit(outcome, exit_status);
  json_t *log = load_json(log_path, NULL);
  assert_non_null(log);
  assert_int_equal(remove(log_path), 0);
  return log;
}
