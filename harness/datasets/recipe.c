#include "datasets/recipe.h"

#include "common/message.h"
#include "common/text.h"
#include "datasets/input.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const double MOST_CAMERAS = 1e8, MOST_POINTS = 1e9, MOST_OBSERVATIONS = 2e9,
                    MOST_SEED = 9e15;

static bool set_count(int64_t *count, const char *name, const char *value, double least,
                      double most, sheaf_error *error) {
  double number = 0;
  if (!text_to_number(value, &number) || number != floor(number) || number < least || number > most)
    return set_error(error, SHEAF_BAD_OPTION, "%s needs a whole number from %.0f to %s, not '%s'",
                     name, least, count_text((int64_t)most).text, value);
  *count = (int64_t)number;
  return true;
}

static bool set_shape(Recipe *recipe, const char *value, sheaf_error *error) {
  for (size_t i = 0; (recipe->shape = shape_at(i)); i++)
    if (text_same_name(value, recipe->shape->name)) return true;
  return set_error(error, SHEAF_BAD_OPTION,
                   "shape cannot be '%s'; valid values: orbit, street, aerial", value);
}

bool recipe_set(Recipe *recipe, const char *name, const char *value, sheaf_error *error) {
  if (text_same_name(name, "shape")) return set_shape(recipe, value, error);
  if (text_same_name(name, "like")) return (recipe->like = value) != NULL;
  if (text_same_name(name, "cameras"))
    return set_count(&recipe->cameras, name, value, 2, MOST_CAMERAS, error);
  if (text_same_name(name, "points"))
    return set_count(&recipe->points, name, value, 1, MOST_POINTS, error);
  if (text_same_name(name, "observations"))
    return set_count(&recipe->observations, name, value, 1, MOST_OBSERVATIONS, error);
  if (text_same_name(name, "seed"))
    return set_count(&recipe->seed, name, value, 0, MOST_SEED, error);
  return set_error(error, SHEAF_BAD_OPTION,
                   "unknown option '%s'; the generator takes shape, like, cameras, points, "
                   "observations and seed",
                   name);
}

/* The arrays exist twice for a moment: as they are made, and in the library's copy. */
static bool fits_in_memory(const Recipe *recipe, sheaf_error *error) {
  const double points = (double)recipe->points;
  const double observations = recipe->observations ? (double)recipe->observations : 5 * points;
  const double needed = 300 * (double)recipe->cameras + 48 * (points + observations);
  const double installed = (double)sysconf(_SC_PHYS_PAGES) * (double)sysconf(_SC_PAGESIZE);
  return needed <= installed ||
         set_error(error, SHEAF_OUT_OF_MEMORY,
                   "generating this problem needs about %s of memory, and the machine has %s",
                   bytes_text(needed).text, bytes_text(installed).text);
}

static bool is_complete(const Recipe *recipe, sheaf_error *error) {
  if (!recipe->shape == !recipe->like)
    return set_error(error, SHEAF_BAD_OPTION,
                     "give either a shape (orbit, street or aerial) or a problem to be like");
  return (recipe->cameras && recipe->points) ||
         set_error(error, SHEAF_BAD_OPTION, "give the numbers of cameras and points");
}

bool recipe_make(const Recipe *recipe, sheaf_problem **problem, sheaf_error *error) {
  if (!is_complete(recipe, error) || !fits_in_memory(recipe, error)) return false;
  if (recipe->shape) return synthesize_problem(recipe, problem, error);
  Input original;
  if (!input_load(&original, recipe->like, NULL, false, error)) return false;
  const bool made = grow_problem(recipe, sheaf_problem_arrays(original.problem), problem, error);
  input_free(&original);
  return made;
}

bool recipe_read(char *name, Recipe *recipe, sheaf_error *error) {
  *recipe = (Recipe){0};
  char *rest = name + strlen(RECIPE_PREFIX);
  for (char *value; (value = strsep(&rest, ","));) {
    const char *key = strchr(value, '=') ? strsep(&value, "=") : "shape";
    if (!recipe_set(recipe, key, value, error)) return false;
  }
  return is_complete(recipe, error);
}

bool recipe_make_named(const char *name, sheaf_problem **problem, sheaf_error *error) {
  char *text = text_copy(name);
  Recipe recipe;
  const bool done = (recipe_read(text, &recipe, error) && recipe_make(&recipe, problem, error)) ||
                    locate_error(error, name);
  free(text);
  return done;
}
