#include "sweep/plan_parts.h"

#include "common/files.h"
#include "common/memory.h"
#include "common/message.h"
#include "datasets/catalog.h"
#include "datasets/recipe.h"

#include <dirent.h>
#include <stdlib.h>
#include <string.h>

/* What a point and its observations take in a BAL file. */
enum { PLAIN_BYTES_A_POINT = 230, COMPRESSED_BYTES_A_POINT = 60 };

static char *existing_path(const char *folder, const char *path) {
  char *start = *path == '/' ? text_copy("") : realpath(folder, NULL);
  char *whole = start ? text_format("%s%s%s", start, *start ? "/" : "", path) : NULL;
  free(start);
  if (whole && *path && path_exists(whole)) return whole;
  free(whole);
  return NULL;
}

char *plan_find_path(const Plan *plan, const char *path) {
  char *found = existing_path(plan->root, path);
  return found ? found : existing_path(".", path);
}

static double path_size(const char *path) {
  if (text_ends_with(path, ".bz2") || text_ends_with(path, ".gz"))
    return (double)file_size(path) / COMPRESSED_BYTES_A_POINT;
  DIR *folder = opendir(path);
  if (!folder) return (double)file_size(path) / PLAIN_BYTES_A_POINT;
  int64_t bytes = 0;
  for (const struct dirent *entry; (entry = readdir(folder));) {
    char *member = text_format("%s/%s", path, entry->d_name);
    if (is_regular_file(member)) bytes += file_size(member);
    free(member);
  }
  closedir(folder);
  return (double)bytes / PLAIN_BYTES_A_POINT;
}

static void add_problem(Plan *plan, const char *name, const char *input, double size,
                        json_t *known) {
  if (json_object_get(known, input)) return;
  json_object_set_new_nocheck(known, input, json_true());
  plan->problems = must_reallocate(plan->problems, plan->problem_count + 1, sizeof(PlanProblem));
  plan->problems[plan->problem_count++] = (PlanProblem){text_copy(name), text_copy(input), size};
}

static bool add_catalog_names(Plan *plan, const char *word, json_t *known) {
  TextList names = {0};
  const bool found = catalog_expand(word, &names);
  for (size_t i = 0; i < names.count; i++) {
    const char *name = names.items[i];
    add_problem(plan, name, name, (double)catalog_find(name)->points, known);
  }
  text_list_free(&names);
  return found;
}

static bool add_path(Plan *plan, const char *word, json_t *known, sheaf_error *error) {
  char *path = plan_find_path(plan, word);
  if (!path && catalog_nearest(word))
    return set_error(error, SHEAF_BAD_INPUT, "there is no problem '%s'; did you mean '%s'?", word,
                     catalog_nearest(word));
  if (!path)
    return set_error(error, SHEAF_BAD_INPUT,
                     "'%s' is no file and not in the catalogue; a path with blanks or commas needs "
                     "quotes",
                     word);
  const bool readable_again = is_regular_file(path) || is_folder(path);
  if (readable_again) add_problem(plan, word, path, path_size(path), known);
  free(path);
  return readable_again ||
         set_error(error, SHEAF_BAD_INPUT, "every sample reads '%s', so it must be a file", word);
}

bool plan_add_problems(Plan *plan, const char *word, json_t *known, sheaf_error *error) {
  if (!text_starts_with(word, RECIPE_PREFIX))
    return add_catalog_names(plan, word, known) || add_path(plan, word, known, error);
  const char *points = strstr(word, "points=");
  const int64_t count = points ? strtoll(points + strlen("points="), NULL, 10) : 0;
  add_problem(plan, word, word, count > 0 ? (double)count : 0, known);
  return true;
}
