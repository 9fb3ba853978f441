/* Temporary: constants under measurement. */
#pragma once
#include <stdlib.h>
static inline double tune(const char *name, double value) {
  const char *text = getenv(name);
  return text ? strtod(text, NULL) : value;
}
