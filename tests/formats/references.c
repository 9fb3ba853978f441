#include "formats/references.h"

#include "formats/fixtures.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* The models' initial costs come from an evaluator that agrees with COLMAP 3.8, and their final
 * ones from COLMAP's bundle_adjuster. The other final costs are Ceres Solver's. */
const Reference REFERENCES[] = {
    {"data/colmap/crane-mast", 8, 2122, 6037, 5841.335397, 5837.894924},
    {"data/colmap/crane-mast-disturbed", 8, 2122, 6037, 342000.9346, 5837.894924},
    {"data/colmap/lund-door", 12, 11384, 73327, 10929.82071, 10922.34323},
    {"data/colmap/lund-door-part", 3, 1721, 5163, 550.3853749, 523.2498243},
    {"data/colmap/opencv-binary", 3, 256, 602, 237.1564053, 237.1213559},
    {"data/colmap/opencv-text", 3, 256, 602, 237.1564053, 237.1213559},
    {"data/colmap/with-rigs", 2, 129, 258, 49.29558523, 49.22823235},
    {"data/colmap/mixed-models", 13, 151, 1276, 26803.10464, 257.9153192},
    {"data/colmap/vesta", 4, 1465, 4673, 0, 0},
    {"data/bundler/kermit.out", 11, 634, 2039, 247.9433963, 240.824906},
    {"data/bal/problem-49-7776-pre.txt.bz2", 49, 7776, 31843, 850912.46068, 13344.244},
    {0},
};

static double cost_in(const char *cell) { return *cell == '-' ? NAN : strtod(cell, NULL); }

int read_cases(Case cases[MOST_CASES]) {
  const char *row = strchr(scratch_read(test_data("cases/expected.tsv"), NULL), '\n');
  char name[64], status[8], initial[32], final[32], line[16];
  int count = 0;
  for (; row && sscanf(row, "%63s %7s %31s %31s %15s", name, status, initial, final, line) == 5;
       row = strchr(row + 1, '\n')) {
    assert_true(count < MOST_CASES);
    cases[count++] = (Case){path_in(test_data("cases"), name), (int)strtol(status, NULL, 10),
                            (int)strtol(line, NULL, 10), cost_in(initial), cost_in(final)};
  }
  assert_true(count > 30);
  return count;
}
