/* Seeded random numbers from SplitMix64. Its n-th draw is a function of the seed and n, so work can
 * be shared between threads without changing the result. */
#pragma once

#include <math.h>
#include <stdint.h>

typedef struct Draws {
  uint64_t state;
} Draws;

static inline Draws draws_after(uint64_t seed, uint64_t skipped) {
  return (Draws){seed + skipped * 0x9e3779b97f4a7c15U};
}

static inline uint64_t draw_bits(Draws *draws) {
  *draws = draws_after(draws->state, 1);
  uint64_t bits = draws->state;
  bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9U;
  bits = (bits ^ bits >> 27) * 0x94d049bb133111ebU;
  return bits ^ bits >> 31;
}

/* A stream of its own for each purpose and item. */
static inline Draws draws_for(uint64_t seed, int purpose, int64_t item) {
  Draws purposes = draws_after(seed, (uint64_t)purpose);
  Draws items = draws_after(draw_bits(&purposes), (uint64_t)item);
  return (Draws){draw_bits(&items)};
}

/* In (0, 1). */
static inline double draw_uniform(Draws *draws) {
  return ((double)(draw_bits(draws) >> 12) + 0.5) * 0x1p-52;
}

static inline double draw_between(Draws *draws, double low, double high) {
  return low + (high - low) * draw_uniform(draws);
}

/* Box and Muller's transform. */
static inline double draw_normal(Draws *draws) {
  const double radius = sqrt(-2 * log(draw_uniform(draws)));
  return radius * cos(2 * M_PI * draw_uniform(draws));
}

/* A sum of three uniform draws with mean 0 and variance 1: cheap, and never beyond 3. */
enum { DRAWS_PER_BELL = 3 };
static inline double draw_bell(Draws *draws) {
  const double first = draw_uniform(draws), second = draw_uniform(draws);
  return 2 * (first + second + draw_uniform(draws)) - 3;
}

/* Lomax's distribution: P(value > x) = (1 + x)^-exponent. */
static inline double draw_heavy_tail(Draws *draws, double exponent) {
  return pow(draw_uniform(draws), -1 / exponent) - 1;
}
