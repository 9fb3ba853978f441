/* Is one sample larger than another? Each p-value is one-sided, for "b - shift exceeds a". */
#pragma once

#include <stddef.h>

/* Finite values in ascending order, at least one. */
typedef struct SortedSample {
  const double *values;
  size_t count;
} SortedSample;

/* The Mann-Whitney U test: exact up to 25 values a side without ties, else the normal
 * approximation with corrections for ties and continuity. */
double rank_test(SortedSample a, SortedSample b, double shift);

/* Welch's t test; 1 unless both sides have two values. */
double welch_test(SortedSample a, SortedSample b, double shift);

/* The Hodges-Lehmann estimate of b's shift against a: the median of all differences. */
double median_shift(SortedSample a, SortedSample b);
