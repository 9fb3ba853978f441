/* Time to equal quality, and what follows from it. A sample that fails or stops short counts as
 * infinitely slow, so that no failure can improve a figure. */
#pragma once

#include "report/study.h"

typedef struct Target {
  const char *key, *label; /* "0.1pct" for files and columns; "0.1%" for people */
  double tolerance;
  bool of_decrease; /* f* + tolerance (f0 - f*), rather than f* (1 + tolerance) */
} Target;

extern const Target TARGETS[TARGET_COUNT];

typedef struct Measure {
  Clock clock;
  int target;
} Measure;

void measure_cell(Cell *cell, const Problem *problem);

/* (cost - f*) / f*. */
double relative_gap(const Problem *problem, double cost);
/* By more than the frozen figure's rounding. */
bool beats_frozen_cost(const Problem *problem);

double median_seconds(const Machine *machine, size_t problem, size_t configuration,
                      Measure measure);

enum { NOBODY = -1 };
/* The fastest configuration other than `except`, or NOBODY if none gets there. */
int fastest_on(const Machine *machine, size_t problem, Measure measure, int except);

/* The baseline's time over this configuration's; NaN unless both get there. */
double speedup_on(const Machine *machine, size_t problem, size_t configuration, Measure measure);

/* A configuration over all problems. A mean is NaN if it misses a problem that the mean covers. */
typedef struct Standing {
  size_t configuration, planned, reached, wins;
  double slowdown;     /* against the fastest, over the problems that it reaches */
  double mean_seconds; /* over the problems that any configuration reaches */
  double speedup;      /* over the problems that the baseline reaches */
  size_t speedup_problems;
} Standing;

Standing standing_of(const Machine *machine, size_t configuration, Measure measure);
/* Best first: by problems reached, then by slowdown. */
const Standing *rank_configurations(Pool *pool, const Machine *machine, Measure measure);
