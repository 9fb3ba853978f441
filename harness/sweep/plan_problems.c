#include "sweep/plan_parts.h"

#include "common/files.h"
#include "common/memory.h"
#include "common/message.h"
#include "datasets/catalog.h"
#include "datasets/recipe.h"

#include <dirent.h>
#include <glob.h>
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
  const char *home = text_starts_with(path, "~/") ? getenv("HOME") : NULL;
  char *found = home ? existing_path(home, path + 2) : existing_path(plan->root, path);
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

static void append_escaped(char **pattern, const char *text, const char *marks) {
  for (; *text; text++) text_append(pattern, strchr(marks, *text) ? "\\%c" : "%c", *text);
}

/* A pattern's matches in one folder, spelt as the pattern is: from that folder on. */
static void match_in(const char *folder, const char *start, const char *pattern, TextList *names) {
  const size_t skipped = *folder ? strlen(folder) + 1 : 0;
  char *whole = text_copy("");
  append_escaped(&whole, folder, "*?[\\");
  if (skipped) text_append(&whole, "/");
  append_escaped(&whole, pattern, "[\\");
  glob_t found;
  if (glob(whole, 0, NULL, &found) == 0)
    for (size_t i = 0; i < found.gl_pathc; i++)
      text_list_format(names, "%s%s", start, found.gl_pathv[i] + skipped);
  globfree(&found);
  free(whole);
}

/* Wildcards in one part of the path read one folder; in several they could walk a whole disk. */
static bool add_matches(Plan *plan, const char *pattern, json_t *known, sheaf_error *error) {
  const char *later_parts = strchr(pattern + strcspn(pattern, "*?"), '/');
  if (later_parts && strpbrk(later_parts, "*?"))
    return set_error(error, SHEAF_BAD_INPUT, "'%s' has * or ? in more than one part of its path",
                     pattern);
  TextList names = {0};
  const char *home = text_starts_with(pattern, "~/") ? getenv("HOME") : NULL;
  if (home)
    match_in(home, "~/", pattern + 2, &names);
  else
    match_in(*pattern == '/' ? "" : plan->root, "", pattern, &names);
  if (!names.count) match_in("", "", pattern, &names);
  bool sound = names.count || set_error(error, SHEAF_BAD_INPUT, "no file matches '%s'", pattern);
  for (size_t i = 0; sound && i < names.count; i++)
    sound = add_path(plan, names.items[i], known, error);
  text_list_free(&names);
  return sound;
}

static bool is_pattern(const Plan *plan, const char *word) {
  char *literal = plan_find_path(plan, word);
  const bool pattern = !literal && strpbrk(word, "*?");
  free(literal);
  return pattern;
}

/* The path after `like=` starts where any other does. A recipe cannot hold a comma in it. */
static bool add_recipe(Plan *plan, const char *word, json_t *known, sheaf_error *error) {
  char *text = text_copy(word), *like = NULL, *input = NULL;
  Recipe recipe;
  const bool sound = recipe_read(text, &recipe, error) || locate_error(error, word);
  if (sound && recipe.like && !catalog_find(recipe.like)) like = plan_find_path(plan, recipe.like);
  if (like && !strchr(like, ',')) {
    const int start = (int)(recipe.like - text);
    input = text_format("%.*s%s%s", start, word, like, word + start + strlen(recipe.like));
  }
  if (sound) add_problem(plan, word, input ? input : word, (double)recipe.points, known);
  free(text);
  free(like);
  free(input);
  return sound;
}

bool plan_add_problems(Plan *plan, const char *word, json_t *known, sheaf_error *error) {
  if (text_starts_with(word, RECIPE_PREFIX)) return add_recipe(plan, word, known, error);
  return add_catalog_names(plan, word, known) ||
         (is_pattern(plan, word) ? add_matches : add_path)(plan, word, known, error);
}
