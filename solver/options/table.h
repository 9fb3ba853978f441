/* The one table of options, which feeds flags, plans, logs and help. */
#pragma once

#include "options/settings.h"

enum { MAX_OPTIONS = 48, OPTION_TEXT_SIZE = 96 };

typedef struct Option {
  sheaf_option_info info;
  size_t offset;           /* in Settings: a double for a number, else an int */
  double lowest, highest;  /* of a number or an integer */
  const char *ceres_value; /* its default under the preset; NULL for the usual one */
} Option;

/* NULL past the last. */
const Option *option_at(size_t index);
