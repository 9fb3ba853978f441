#include "program/solving.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

const char *backend;

bool begin_tests(int argc, char **argv) {
  backend = argc > 1 ? argv[1] : "cpu";
  char *data = test_data("") ? realpath(test_data(""), NULL) : NULL;
  if (data) setenv("SHEAF_TEST_DATA", data, 1);
  free(data);
  assert_int_equal(chdir(scratch_path(".")), 0);
  return strcmp(backend, "cuda") != 0 || sheaf_device_count() > 0;
}

const json_t *must_load(const char *path) {
  static json_t *kept;
  sheaf_error error;
  json_t *value = load_json(path, &error);
  if (!value) fail_msg("%s", error.message);
  if (!kept) kept = json_array();
  json_array_append_new(kept, value);
  return value;
}

const json_t *log_after(Outcome outcome) {
  assert_exit(outcome, 0);
  const json_t *log = must_load("run.json");
  assert_int_equal(unlink("run.json"), 0);
  assert_string_equal(text_in(log, "options.backend"), backend);
  return log;
}

const json_t *member(const json_t *object, const char *path) {
  for (const char *key = path; *key;) {
    const size_t length = strcspn(key, ".");
    object = json_object_getn(object, key, length);
    key += length + (key[length] == '.');
  }
  if (!object) fail_msg("'%s' is missing", path);
  return object;
}

double number_in(const json_t *object, const char *path) {
  if (!json_is_number(member(object, path))) fail_msg("'%s' is no number", path);
  return json_number_value(member(object, path));
}

const char *text_in(const json_t *object, const char *path) {
  if (!json_is_string(member(object, path))) fail_msg("'%s' is no text", path);
  return json_string_value(member(object, path));
}

void assert_sound_history(const json_t *log) {
  const json_t *steps = member(log, "iterations");
  double cost = number_in(log, "initial_cost"), seconds = 0;
  assert_near(number_in(json_array_get(steps, 0), "cost"), cost, 0);
  for (size_t i = 0; i < json_array_size(steps); i++) {
    const json_t *step = json_array_get(steps, i);
    assert_near(number_in(step, "iteration"), (double)i, 0);
    assert_true(number_in(step, "cost") <= cost && number_in(step, "seconds") >= seconds);
    cost = number_in(step, "cost");
    seconds = number_in(step, "seconds");
  }
  assert_near(number_in(log, "final_cost"), cost, 0);
  assert_near(number_in(log, "verified_cost"), cost, 1e-6 * cost + 1e-9);
  assert_true(seconds <= number_in(log, "seconds.solve"));
}

void assert_costs(const json_t *log, double initial, double final) {
  assert_sound_history(log);
  if (!isnan(initial)) assert_near(number_in(log, "initial_cost"), initial, 1e-6 * initial + 1e-9);
  if (number_in(log, "final_cost") > 1.001 * final + 1e-9)
    fail_msg("the final cost is %.9g, not %.9g", number_in(log, "final_cost"), final);
}
