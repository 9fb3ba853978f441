#include "report/folder.h"

#include "common/files.h"
#include "common/json.h"
#include "common/memory.h"
#include "common/message.h"
#include "common/text.h"

#include <dirent.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_CELLS = 1000000 };

static int is_log(const struct dirent *entry) {
  return entry->d_name[0] != '.' && text_ends_with(entry->d_name, ".json");
}

static int by_name(const struct dirent **a, const struct dirent **b) {
  return strcmp((*a)->d_name, (*b)->d_name);
}

/* Of several damaged logs it names the first, on any number of threads. */
static bool load_logs(const char *path, Folder *folder, sheaf_error *error) {
  struct dirent **entries = NULL;
  const int count = scandir(path, &entries, is_log, by_name);
  if (count < 0)
    return errno == ENOENT ||
           set_error(error, SHEAF_BAD_INPUT, "cannot read %s: %s", path, strerror(errno));
  folder->runs = must_allocate(count, sizeof(Run));
  folder->run_count = folder->log_count = count;
  int first_damaged = count;
  json_object_seed(0);
#pragma omp parallel for schedule(dynamic, 64) if (count > 256)
  for (int i = 0; i < count; i++) {
    char *file = text_format("%s/%s", path, entries[i]->d_name);
    sheaf_error cause;
    if (!run_load(file, &folder->runs[i], &cause)) {
#pragma omp critical
      if (i < first_damaged) {
        first_damaged = i;
        *error = cause;
      }
    }
    free(file);
    free(entries[i]);
  }
  free(entries);
  return first_damaged == count;
}

/* Numbers names in the order of their first appearance. */
static size_t number_of(json_t *numbers, const char *name) {
  if (!json_object_get(numbers, name))
    json_object_set_new(numbers, name, json_integer((json_int_t)json_object_size(numbers)));
  return (size_t)json_integer_value(json_object_get(numbers, name));
}

static bool number_names(const json_t *sweep, const char *key, json_t *numbers,
                         sheaf_error *error) {
  const json_t *names = json_object_get(sweep, key);
  bool texts = json_is_array(names);
  for (size_t i = 0; texts && i < json_array_size(names); i++)
    if ((texts = json_is_string(json_array_get(names, i))))
      number_of(numbers, json_string_value(json_array_get(names, i)));
  return texts || set_error(error, SHEAF_BAD_INPUT, "\"%s\" must be an array of texts", key);
}

typedef struct Order {
  json_t *problems, *labels;
} Order;

static void add_missing_runs(Folder *folder, const Order *order) {
  const size_t problems = json_object_size(order->problems),
               labels = json_object_size(order->labels);
  bool *logged = must_allocate(problems * labels, sizeof(bool));
  for (size_t i = 0; i < folder->run_count; i++) {
    const json_t *problem = json_object_get(order->problems, folder->runs[i].planned_problem);
    const json_t *label = json_object_get(order->labels, folder->runs[i].label);
    if (problem && label)
      logged[json_integer_value(problem) * labels + json_integer_value(label)] = true;
  }
  folder->runs = must_reallocate(folder->runs, folder->run_count + problems * labels, sizeof(Run));
  const char *problem = NULL, *label = NULL;
  const json_t *row = NULL, *column = NULL;
  json_object_foreach(order->problems, problem, row) {
    json_object_foreach(order->labels, label, column) {
      if (logged[json_integer_value(row) * labels + json_integer_value(column)]) continue;
      folder->runs[folder->run_count++] = run_missing(pool_text(&folder->pool, "%s", problem),
                                                      pool_text(&folder->pool, "%s", label));
    }
  }
  free(logged);
}

static bool read_plan(const char *path, Folder *folder, const Order *order, sheaf_error *error) {
  json_t *sweep = load_versioned_json(path, error);
  if (!sweep) return false;
  folder->plan = pool_text(&folder->pool, "%s", json_text_at(sweep, "plan", ""));
  folder->title = pool_text(&folder->pool, "%s", json_text_at(sweep, "title", ""));
  folder->baseline = pool_text(&folder->pool, "%s", json_text_at(sweep, "baseline", ""));
  folder->published = pool_text(&folder->pool, "%s", json_text_at(sweep, "published", ""));
  /* A shard that has no sample yet must still join the others. */
  if (!folder->log_count)
    folder->build = pool_text(&folder->pool, "%s", json_text_at(sweep, "build", ""));
  const json_int_t repeats = json_integer_value(json_object_get(sweep, "repeats"));
  folder->repeats = repeats > 0 ? (size_t)repeats : 0;
  bool sound = number_names(sweep, "problems", order->problems, error) &&
               number_names(sweep, "configurations", order->labels, error);
  json_decref(sweep);
  if (sound && json_object_size(order->problems) * json_object_size(order->labels) > MOST_CELLS)
    sound = set_error(error, SHEAF_BAD_INPUT, "it plans more than %d cells", MOST_CELLS);
  if (!sound) return locate_error(error, path);
  add_missing_runs(folder, order);
  return true;
}

static int compare_numbers(json_t *numbers, const char *a, const char *b) {
  return (int)number_of(numbers, a) - (int)number_of(numbers, b);
}

static int by_plan(const void *left, const void *right, void *context) {
  const Run *a = left, *b = right;
  const Order *order = context;
  int sign = compare_numbers(order->problems, a->planned_problem, b->planned_problem);
  if (!sign) sign = compare_numbers(order->labels, a->label, b->label);
  return sign ? sign : strcmp(a->path, b->path);
}

static void sort_runs(Folder *folder, Order *order) {
  for (size_t i = 0; i < folder->run_count; i++) {
    number_of(order->problems, folder->runs[i].planned_problem);
    number_of(order->labels, folder->runs[i].label);
  }
  qsort_r(folder->runs, folder->run_count, sizeof(Run), by_plan, order);
}

static const char *folder_name(Pool *pool, const char *path) {
  char *whole = realpath(path, NULL);
  json_t *valid = json_of_text(basename(whole ? whole : path));
  const char *name = pool_text(pool, "%s", json_string_value(valid));
  json_decref(valid);
  free(whole);
  return name;
}

bool folder_load(const char *path, Folder *folder, sheaf_error *error) {
  *folder = (Folder){.plan = "", .title = "", .baseline = "", .published = "", .build = ""};
  if (!is_folder(path))
    return set_error(error, SHEAF_BAD_INPUT, "%s: %s", path,
                     path_exists(path) ? "expected a sweep's folder, not a file"
                                       : "no such folder");
  folder->name = folder_name(&folder->pool, path);
  const char *plan = pool_text(&folder->pool, "%s/sweep.json", path);
  Order order = {json_object(), json_object()};
  bool loaded = load_logs(pool_text(&folder->pool, "%s/runs", path), folder, error) &&
                (!path_exists(plan) || read_plan(plan, folder, &order, error));
  if (loaded && !folder->run_count)
    loaded = set_error(error, SHEAF_BAD_INPUT,
                       "%s has no run logs (runs/*.json); 'sheaf sweep' writes them", path);
  if (loaded) sort_runs(folder, &order);
  for (size_t i = 0; i < folder->run_count && !*folder->build; i++)
    folder->build = folder->runs[i].build;
  json_decref(order.problems);
  json_decref(order.labels);
  return loaded;
}

void folder_free(Folder *folder) {
  for (size_t i = 0; i < folder->run_count; i++) pool_free(&folder->runs[i].pool);
  free(folder->runs);
  pool_free(&folder->pool);
  *folder = (Folder){0};
}
