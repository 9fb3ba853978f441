#include "datasets/recipe.h"

#include "common/message.h"
#include "common/text.h"
#include "datasets/input.h"

#include <stdlib.h>
#include <unistd.h>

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

bool recipe_make(const Recipe *recipe, sheaf_problem **problem, sheaf_error *error) {
  if (!recipe_is_complete(recipe, error) || !fits_in_memory(recipe, error)) return false;
  if (recipe->shape) return synthesize_problem(recipe, problem, error);
  Input original;
  if (!input_load(&original, recipe->like, NULL, false, error)) return false;
  const bool made = grow_problem(recipe, sheaf_problem_arrays(original.problem), problem, error);
  input_free(&original);
  return made;
}

bool recipe_make_named(const char *name, sheaf_problem **problem, sheaf_error *error) {
  char *text = text_copy(name);
  Recipe recipe;
  const bool done = (recipe_read(text, &recipe, error) && recipe_make(&recipe, problem, error)) ||
                    locate_error(error, name);
  free(text);
  return done;
}
