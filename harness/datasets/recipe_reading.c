/* A recipe from flags or from its name. Plans are checked with this, without generating. */
#include "common/message.h"
#include "common/text.h"
#include "datasets/recipe.h"

#include <string.h>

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

bool recipe_is_complete(const Recipe *recipe, sheaf_error *error) {
  if (!recipe->shape == !recipe->like)
    return set_error(error, SHEAF_BAD_OPTION,
                     "give either a shape (orbit, street or aerial) or a problem to be like");
  return (recipe->cameras && recipe->points) ||
         set_error(error, SHEAF_BAD_OPTION, "give the numbers of cameras and points");
}

bool recipe_read(char *name, Recipe *recipe, sheaf_error *error) {
  *recipe = (Recipe){0};
  char *rest = name + strlen(RECIPE_PREFIX);
  for (char *value; (value = strsep(&rest, ","));) {
    const char *key = strchr(value, '=') ? strsep(&value, "=") : "shape";
    if (!recipe_set(recipe, key, value, error)) return false;
  }
  return recipe_is_complete(recipe, error);
}
