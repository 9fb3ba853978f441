#include "report/logs.h"

#include "common/process.h"
#include "common/text.h"

#include <string.h>
#include <unistd.h>

Pool scratch_pool;

const char *const HOSTILE_NAMES[] = {
    "a`touch ran`b $(touch ran) @data",         "\"; system('touch ran'); \" 5% %s%n $1 #2 \\",
    "=1+1 | x_y _z_ <script>alert(1)</script>", "two\nlines\r\t\x01 & \\input{ran} #1 ~^ }",
    "[é中ð](x) &#x41; \\U+221E *b* --",         NULL,
};

int enter_scratch(void **state) {
  *state = make_temporary_folder(NULL);
  return *state ? chdir(*state) : -1;
}

int leave_scratch(void **state) {
  const int status = chdir("/");
  remove_tree(*state);
  free(*state);
  pool_free(&scratch_pool);
  return status;
}

json_t *changed(json_t *log, const char *changes) {
  char *text = pool_text(&scratch_pool, "%s", changes);
  for (char *quote = text; (quote = strchr(quote, '\''));) *quote = '"';
  json_t *patch = json_loads(text, 0, NULL);
  assert_int_equal(json_object_update_recursive(log, patch), 0);
  json_decref(patch);
  return log;
}

json_t *failed_log(const char *problem, const char *label, const char *status, const char *reason) {
  return json_pack("{si s{ss} ss ss s{ss ss ss# s[sssssss]}}", "format", 1, "problem", "name",
                   problem, "status", status, "reason", reason, "sample", "problem", problem,
                   "configuration", label, "group", label, (int)strcspn(label, ":"), "command",
                   "sheaf", "solve", problem, "--precision=fp32", "--quiet", "--log", "x.json");
}

json_t *made_log(const char *problem, const char *label, double tick) {
  static const double COSTS[] = {1000, 150, 105, 100.5, 100.05, 100};
  json_t *log = changed(failed_log(problem, label, "converged", ""),
                        "{'initial_cost': 1000, 'final_cost': 100, 'peak_device_bytes': 3000000,"
                        " 'peak_host_bytes': 5000000, 'options': {'preconditioner': 'jacobi'},"
                        " 'environment': {'cpu': 'Some CPU', 'cores': 4, 'gpu': 'Card A'}}");
  json_t *steps = json_array();
  for (int i = 0; i < (int)COUNT_OF(COSTS); i++)
    json_array_append_new(steps, json_pack("{sf sf si}", "cost", COSTS[i], "seconds",
                                           (i + 1) * tick, "linear_iterations", i ? 7 : 0));
  json_object_update_new(
      log, json_pack("{s{ss ss si} s{sf sf} s[{ss sf} {ss sf}] so}", "problem", "name", problem,
                     "content_sha256", problem, "observations", 1000 * (int)strlen(problem),
                     "seconds", "setup", 10 * tick, "solve", 6 * tick, "phases", "name", "cost",
                     "seconds", tick, "name", "cg", "seconds", 4 * tick, "iterations", steps));
  return log;
}

static void save_quickly(const char *path, json_t *value) {
  assert_true(make_folders(pool_keep(&scratch_pool, parent_folder(path)), NULL));
  assert_int_equal(json_dump_file(value, path, JSON_INDENT(1)), 0);
  json_decref(value);
}

const char *add_log(const char *folder, json_t *log) {
  static int serial;
  const char *path = pool_text(&scratch_pool, "%s/runs/%06d.json", folder, serial++);
  save_quickly(path, log);
  return path;
}

void add_plan(const char *folder, const char *changes) {
  save_quickly(pool_text(&scratch_pool, "%s/sweep.json", folder),
               changed(json_pack("{si}", "format", 1), changes));
}

void add_hostile_sweep(const char *folder) {
  json_t *labels = json_array();
  for (int i = 0; HOSTILE_NAMES[i]; i++) {
    json_array_append_new(labels, json_string(HOSTILE_NAMES[i]));
    json_t *log = made_log(HOSTILE_NAMES[0], HOSTILE_NAMES[i], 1e-3 * (i + 1));
    json_object_set_new(json_array_get(json_object_get(log, "phases"), 0), "name",
                        json_string(HOSTILE_NAMES[i]));
    add_log(folder, log);
    add_log(folder, failed_log(HOSTILE_NAMES[i], HOSTILE_NAMES[1], "crashed", HOSTILE_NAMES[i]));
    add_log(folder, made_log(HOSTILE_NAMES[0], HOSTILE_NAMES[1], 2e-3));
  }
  add_log(folder, made_log(HOSTILE_NAMES[4], HOSTILE_NAMES[0], 2e-3));
  save_quickly(pool_text(&scratch_pool, "%s/sweep.json", folder),
               json_pack("{si sO so ss ss}", "format", 1, "problems", labels, "configurations",
                         labels, "title", HOSTILE_NAMES[2], "published", "ceres-cgnr"));
}

int run_words(char *const *argv) {
  ChildResult result;
  assert_non_null(argv[0]);
  assert_true(run_child(&(ChildRequest){argv, NULL, "said", "said", 0}, &result, NULL));
  return result.exit_status;
}

const char *contents(const char *path) {
  const char *text = pool_keep(&scratch_pool, load_file(path, NULL, NULL));
  if (!text) fail_msg("%s is missing", path);
  return text ? text : "";
}

void check_holds(const char *path, const char *text, bool wanted, const char *file, int line) {
  if ((strstr(contents(path), text) != NULL) == wanted) return;
  print_error("%s %s\n%s\nin\n%.3000s\n", path, wanted ? "lacks" : "holds", text, contents(path));
  _fail(file, line);
}
