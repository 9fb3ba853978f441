#include "support/testing.h"

#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void check_near(double actual, double expected, double tolerance, const char *what,
                const char *file, int line) {
  if (fabs(actual - expected) <= tolerance) return;
  print_error("%s is %.17g, not %.17g within %.3g\n", what, actual, expected, tolerance);
  _fail(file, line);
}

void check_contains(const char *text, const char *part, const char *file, int line) {
  if (text && strstr(text, part)) return;
  print_error("'%s' is missing from:\n%s\n", part, text ? text : "(null)");
  _fail(file, line);
}

const char *test_data(const char *relative_path) {
  static char path[PATH_MAX];
  const char *folder = getenv("SHEAF_TEST_DATA");
  if (!folder || !*folder) return NULL;
  snprintf(path, sizeof path, "%s/%s", folder, relative_path);
  return path;
}

/* Knuth's 64-bit linear congruential generator; the high bits are the good ones. */
double test_uniform(uint64_t *state) {
  *state = *state * 6364136223846793005U + 1442695040888963407U;
  return ((double)(*state >> 12) + 0.5) * 0x1p-52;
}

double test_normal(uint64_t *state) {
  const double radius = sqrt(-2 * log(test_uniform(state)));
  return radius * cos(2 * M_PI * test_uniform(state));
}
