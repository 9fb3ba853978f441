#include "stats/two_samples.h"

#include <math.h>

/* C(50, 25) orderings still count exactly in a double. */
enum { EXACT_LIMIT = 25 };

/* P(U <= u). The orderings with U = k are the coefficient of q^k in the Gaussian binomial, the
 * product of (1 - q^(m + i)) / (1 - q^i) over i = 1..n. */
static double exact_lower_tail(size_t u, size_t m, size_t n) {
  double orderings[EXACT_LIMIT * EXACT_LIMIT + 1] = {1}, total = 1, tail = 0;
  for (size_t i = 1; i <= n; i++) {
    for (size_t k = u; k >= m + i; k--) orderings[k] -= orderings[k - m - i];
    for (size_t k = i; k <= u; k++) orderings[k] += orderings[k - i];
    total = total * (double)(m + i) / (double)i;
  }
  for (size_t k = 0; k <= u; k++) tail += orderings[k];
  return fmin(tail / total, 1);
}

double rank_test(SortedSample a, SortedSample b, double shift) {
  double a_wins = 0, ties = 0;
  for (size_t i = 0, j = 0; i < a.count || j < b.count;) {
    const double value =
        fmin(i < a.count ? a.values[i] : INFINITY, j < b.count ? b.values[j] - shift : INFINITY);
    const double b_below = (double)j;
    double in_a = 0, in_b = 0;
    for (; i < a.count && a.values[i] == value; i++) in_a++;
    for (; j < b.count && b.values[j] - shift == value; j++) in_b++;
    a_wins += in_a * (b_below + in_b / 2);
    ties += pow(in_a + in_b, 3) - (in_a + in_b);
  }
  if (ties == 0 && a.count <= EXACT_LIMIT && b.count <= EXACT_LIMIT)
    return exact_lower_tail((size_t)a_wins, a.count, b.count);
  const double pairs = (double)a.count * (double)b.count, all = (double)(a.count + b.count);
  const double variance = pairs / 12 * (all + 1 - ties / (all * (all - 1)));
  if (variance <= 0) return 1;
  return erfc((pairs / 2 - a_wins - 0.5) / sqrt(2 * variance)) / 2;
}

/* The regularised incomplete beta function as a hypergeometric series, quick for small x. */
static double beta_series(double x, double a, double b) {
  double sum = 0, term = 1;
  for (int k = 0; term > 1e-17 * sum; k++) {
    sum += term;
    term *= x * (a + b + k) / (a + 1 + k);
  }
  return sum / a * exp(a * log(x) + b * log1p(-x) + lgamma(a + b) - lgamma(a) - lgamma(b));
}

static double incomplete_beta(double x, double a, double b) {
  return x > (a + 1) / (a + b + 2) ? 1 - beta_series(1 - x, b, a) : beta_series(x, a, b);
}

typedef struct Mean {
  double value, variance;
} Mean;

static Mean mean_of(SortedSample sample) {
  const double count = (double)sample.count;
  Mean mean = {0, 0};
  for (size_t i = 0; i < sample.count; i++) mean.value += sample.values[i] / count;
  for (size_t i = 0; i < sample.count; i++)
    mean.variance += pow(sample.values[i] - mean.value, 2) / (count * (count - 1));
  return mean;
}

double welch_test(SortedSample a, SortedSample b, double shift) {
  if (a.count < 2 || b.count < 2) return 1;
  const Mean x = mean_of(a), y = mean_of(b);
  const double difference = y.value - shift - x.value, variance = x.variance + y.variance;
  if (variance == 0) return difference > 0 ? 0 : 1;
  const double freedom = 1 / (pow(x.variance / variance, 2) / (double)(a.count - 1) +
                              pow(y.variance / variance, 2) / (double)(b.count - 1));
  const double t_squared = difference * difference / variance;
  const double tail = incomplete_beta(freedom / (freedom + t_squared), freedom / 2, 0.5) / 2;
  return difference > 0 ? tail : 1 - tail;
}

/* The difference with `rank` others below it, by bisection, which stores none of them. */
static double difference_at(SortedSample a, SortedSample b, size_t rank) {
  double low = b.values[0] - a.values[a.count - 1], high = b.values[b.count - 1] - a.values[0];
  for (int step = 0; step < 60; step++) {
    const double middle = low / 2 + high / 2;
    size_t at_most = 0;
    for (size_t i = 0, j = 0; i < a.count; i++) {
      while (j < b.count && b.values[j] - a.values[i] <= middle) j++;
      at_most += j;
    }
    *(at_most > rank ? &high : &low) = middle;
  }
  return high;
}

double median_shift(SortedSample a, SortedSample b) {
  const size_t pairs = a.count * b.count;
  return (difference_at(a, b, (pairs - 1) / 2) + difference_at(a, b, pairs / 2)) / 2;
}
