#include "stats/estimates.h"

#include <math.h>
#include <stdlib.h>

static const double CONFIDENCE = 0.95;

static int compare_doubles(const void *left, const void *right) {
  const double a = *(const double *)left, b = *(const double *)right;
  return (a > b) - (a < b);
}

void sort_doubles(double *values, size_t count) {
  if (count) qsort(values, count, sizeof *values, compare_doubles);
}

Estimate estimate_median(double *values, size_t count) {
  if (!count) return (Estimate){NAN, NAN, NAN, 0};
  sort_doubles(values, count);
  /* Dropping k values from each end misses the median with 2 P(B <= k), B ~ Binomial(n, 1/2). */
  double log_mass = -(double)count * M_LN2, tail = exp(log_mass);
  size_t dropped = 0;
  for (;; dropped++) {
    log_mass += log((double)(count - dropped) / (double)(dropped + 1));
    if (1 - 2 * (tail + exp(log_mass)) < CONFIDENCE) break;
    tail += exp(log_mass);
  }
  return (Estimate){.median = values[(count - 1) / 2] / 2 + values[count / 2] / 2,
                    .low = values[dropped],
                    .high = values[count - 1 - dropped],
                    .coverage = 1 - 2 * tail};
}

double geometric_mean(const double *values, size_t count) {
  if (!count) return NAN;
  double sum = 0;
  for (size_t i = 0; i < count; i++) sum += log(values[i]);
  return exp(sum / (double)count);
}
