/* What papers do to a problem before they solve it: normalise, perturb, drop, in that order. */
#pragma once

#include <sheaf/sheaf.h>

/* {0} does nothing. */
typedef struct Preparation {
  bool normalize;
  double rotation_sigma, translation_sigma, point_sigma;
  int64_t random_seed;
  bool drops; /* the observations at a depth under min_depth */
  double min_depth;
} Preparation;

/* The options in turn, which serve as flags of `sheaf solve` and as plan keys; NULL past the last.
 * Names are matched as the solver's are. */
const sheaf_option_info *preparation_option_at(size_t index);
/* NULL if `name` is no preparation option. */
const sheaf_option_info *preparation_option(const char *name);
bool preparation_set(Preparation *preparation, const char *name, const char *value,
                     sheaf_error *error);

/* The canonical text, such as "normalize=true,point_sigma=0.01,random_seed=0", or "" for none. The
 * caller frees it. */
char *preparation_text(const Preparation *preparation);

/* May replace `*problem`. */
bool preparation_apply(const Preparation *preparation, sheaf_problem **problem, sheaf_error *error);
