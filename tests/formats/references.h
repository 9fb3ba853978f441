/* The files under $SHEAF_TEST_DATA, with what independent programs found for them. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef struct Reference {
  const char *path;
  int64_t poses, points, observations;
  double initial_cost, final_cost;
} Reference;

/* Ends with a row that has no path. */
extern const Reference REFERENCES[];

/* A row of cases/expected.tsv. Where it has a dash, a cost is NaN and the line 0. */
typedef struct Case {
  const char *path;
  int status, line;
  double initial_cost, final_cost;
} Case;

enum { MOST_CASES = 128 };

/* Returns their number. */
int read_cases(Case cases[MOST_CASES]);
