/* Estimates from a sample that assume nothing about its distribution. */
#pragma once

#include <stddef.h>

typedef struct Estimate {
  double median, low, high;
  double coverage; /* the chance that [low, high] holds the true median */
} Estimate;

void sort_doubles(double *values, size_t count);

/* The median, and the narrowest pair of order statistics that covers the true one with 95%. Fewer
 * than six values have no such pair and give their range. Sorts the values, which may be infinite.
 * No values give NaN. */
Estimate estimate_median(double *values, size_t count);

/* NaN for no values. */
double geometric_mean(const double *values, size_t count);
