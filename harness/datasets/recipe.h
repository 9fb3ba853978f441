/* What to generate: a shape, or a larger problem like a given one. */
#pragma once

#include "datasets/shapes.h"

#include <sheaf/sheaf.h>

#define RECIPE_PREFIX "generated:"

/* Start from {0}. */
typedef struct Recipe {
  const Shape *shape;
  const char *like;                      /* an INPUT */
  int64_t cameras, points, observations; /* no observations: a usual number for these points */
  int64_t seed;
} Recipe;

/* By the flags' names. `value` must outlive the recipe. */
bool recipe_set(Recipe *recipe, const char *name, const char *value, sheaf_error *error);
bool recipe_is_complete(const Recipe *recipe, sheaf_error *error);
/* The same recipe and build give the same bits, on any number of threads. */
bool recipe_make(const Recipe *recipe, sheaf_problem **problem, sheaf_error *error);
/* From a text such as "generated:street,cameras=2000,points=200000,seed=1", which it cuts up, and
 * which must outlive the recipe. */
bool recipe_read(char *name, Recipe *recipe, sheaf_error *error);
/* Reads and makes. */
bool recipe_make_named(const char *name, sheaf_problem **problem, sheaf_error *error);

/* The two kinds, for a recipe whose counts are within the limits. */
bool synthesize_problem(const Recipe *recipe, sheaf_problem **problem, sheaf_error *error);
bool grow_problem(const Recipe *recipe, const sheaf_arrays *original, sheaf_problem **problem,
                  sheaf_error *error);
