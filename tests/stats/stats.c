/* The expected values are SciPy 1.17's: mannwhitneyu, ttest_ind (equal_var=False), quantile_test
 * and gmean, with NumPy's median of all differences. */
#include "common/memory.h"
#include "stats/estimates.h"
#include "stats/two_samples.h"
#include "support/testing.h"

#include <math.h>

#define SAMPLE(array) ((SortedSample){array, COUNT_OF(array)})

static const double A[] = {10.2, 10.5, 10.9, 11.3, 11.4, 12.0, 12.8};
static const double B[] = {10.7, 11.6, 11.9, 12.4, 13.1, 13.3};

static void check(SortedSample a, SortedSample b, double shift, double rank_p, double welch_p,
                  double difference) {
  assert_near(rank_test(a, b, shift), rank_p, 1e-10 * rank_p);
  assert_near(welch_test(a, b, shift), welch_p, 1e-10 * welch_p);
  assert_near(median_shift(a, b), difference, 1e-12);
}

/* sin(k step) + offset for k = 1..count. */
static SortedSample wave(double *values, size_t count, double step, double offset) {
  for (size_t k = 0; k < count; k++) values[k] = sin(step * (double)(k + 1)) + offset;
  sort_doubles(values, count);
  return (SortedSample){values, count};
}

static void small_samples_match_scipy(void **state) {
  (void)state;
  check(SAMPLE(A), SAMPLE(B), 0, 0.06876456876456877, 0.06323810821997575, 1);
  check(SAMPLE(A), SAMPLE(B), 1.05, 0.5821678321678322, 0.6339173302902789, 1);
  check(SAMPLE(B), SAMPLE(A), 0, 0.9493006993006993, 0.9367618917800242, -1);
}

static void ties_match_scipy(void **state) {
  (void)state;
  static const double a[] = {1, 2, 2, 3, 4, 4, 4, 6}, b[] = {2, 4, 4, 5, 6, 6, 7};
  check(SAMPLE(a), SAMPLE(b), 0, 0.04256720614775351, 0.04022925953371258, 2);
  static const double same[] = {3, 3, 3};
  check(SAMPLE(same), SAMPLE(same), 0, 1, 1, 0);
}

static void large_samples_match_scipy(void **state) {
  (void)state;
  double a[60], b[45];
  check(wave(a, 25, 1, 0), wave(b, 25, 2.3, 0.9), 0, 7.746645003101168e-05, 2.41161356865259e-05,
        0.9008528919793688);
  check(wave(a, 60, 1, 0), wave(b, 45, 2.3, 0.4), 0, 0.002708625618839548, 0.0037307253479640806,
        0.3872337782063305);
}

static void median_intervals_match_scipy(void **state) {
  (void)state;
  /* SciPy has no interval for five values or fewer; their range misses with 2 / 2^n. */
  static const struct {
    size_t count;
    double low, coverage;
  } CASES[] = {{1, 1, 0},
               {5, 1, 0.9375},
               {6, 1, 0.96875},
               {9, 2, 0.9609375},
               {20, 6, 0.9586105346679688},
               {101, 41, 0.9539559330706572},
               {2000, 956, 0.9534471795082164}};
  static double values[2000];
  for (size_t i = 0; i < COUNT_OF(CASES); i++) {
    const double count = (double)CASES[i].count;
    for (size_t k = 0; k < CASES[i].count; k++) values[k] = count - (double)k;
    const Estimate estimate = estimate_median(values, CASES[i].count);
    assert_near(estimate.median, (count + 1) / 2, 0);
    assert_near(estimate.low, CASES[i].low, 0);
    assert_near(estimate.high, count + 1 - CASES[i].low, 0);
    assert_near(estimate.coverage, CASES[i].coverage, 1e-10);
  }
}

static void infinite_values_count(void **state) {
  (void)state;
  assert_near(estimate_median((double[]){INFINITY, 1, 2}, 3).median, 2, 0);
  assert_true(isinf(estimate_median((double[]){INFINITY, 1, 2, INFINITY}, 4).median));
  assert_near(geometric_mean(A, COUNT_OF(A)), 11.270456238411107, 1e-12);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(small_samples_match_scipy), cmocka_unit_test(ties_match_scipy),
      cmocka_unit_test(large_samples_match_scipy), cmocka_unit_test(median_intervals_match_scipy),
      cmocka_unit_test(infinite_values_count),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
