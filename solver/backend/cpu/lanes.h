/* A team's lanes as vector registers. cuda/lanes.cuh says what each function does. */
#pragma once

#include "backend/cpu/doubles.h"

#include <cmath>

typedef Real Reals __attribute__((vector_size(LANES * sizeof(Real))));
typedef int32_t Indices __attribute__((vector_size(LANES * sizeof(int32_t))));
typedef Indices Mask;
typedef Real FourReals __attribute__((vector_size(4 * sizeof(Real))));
typedef int32_t FourIndices __attribute__((vector_size(4 * sizeof(int32_t))));

// NOLINTNEXTLINE(bugprone-macro-parentheses): `lane` is declared here
#define EACH_LANE(lane) for (int lane = 0; lane < LANES; lane++)
#define LANE(values, lane) (values)[lane]

DEVICE Indices lane_numbers(void) {
#if REAL_IS_DOUBLE
  return Indices{0, 1, 2, 3};
#else
  return Indices{0, 1, 2, 3, 4, 5, 6, 7};
#endif
}

DEVICE bool is_first_lane(void) { return true; }

DEVICE Reals splat(Real value) { return value - Reals{}; }
DEVICE Indices splat_index(int32_t value) { return value - Indices{}; }

/* Converts each quad to the type Four, and puts those in a row. */
template <class Wide, class Four, class From> DEVICE Wide joined(const From quads[QUADS]) {
  const Four low = __builtin_convertvector(quads[0], Four);
#if REAL_IS_DOUBLE
  return low;
#else
  const Four high = __builtin_convertvector(quads[1], Four);
  return Wide{low[0], low[1], low[2], low[3], high[0], high[1], high[2], high[3]};
#endif
}

DEVICE Reals narrow(Doubles values) { return joined<Reals, FourReals>(values.quads); }

DEVICE Doubles widen(Reals values) {
  Doubles wide;
  UNROLLED (i, QUADS)
    wide.quads[i] = Quad{values[4 * i], values[4 * i + 1], values[4 * i + 2], values[4 * i + 3]};
  return wide;
}

DEVICE Indices whole(Reals values) { return __builtin_convertvector(values, Indices); }
DEVICE Indices whole64(Doubles values) { return joined<Indices, FourIndices>(values.quads); }

DEVICE Indices choose_index(Mask mask, Indices yes, Indices no) {
  return (mask & yes) | (~mask & no);
}

DEVICE Doubles choose64(Mask mask, Doubles yes, Doubles no) {
  UNROLLED (i, QUADS) {
    const QuadMask wide = {mask[4 * i], mask[4 * i + 1], mask[4 * i + 2], mask[4 * i + 3]};
    yes.quads[i] = (Quad)((wide & (QuadMask)yes.quads[i]) | (~wide & (QuadMask)no.quads[i]));
  }
  return yes;
}

DEVICE Reals choose(Mask mask, Reals yes, Reals no) {
#if REAL_IS_DOUBLE
  return narrow(choose64(mask, widen(yes), widen(no)));
#else
  return (Reals)choose_index(mask, (Indices)yes, (Indices)no);
#endif
}

DEVICE Mask below64(Doubles left, Doubles right) {
  QuadMask masks[QUADS];
  UNROLLED (i, QUADS) masks[i] = left.quads[i] < right.quads[i];
  return joined<Mask, FourIndices>(masks);
}

DEVICE Reals reciprocal_root(Reals values) {
  EACH_LANE (lane) values[lane] = (Real)sqrt(values[lane]);
  return 1 / values;
}

/* libm's takes a lane at a time. For floats, Chebyshev's interpolant of atan(t) / t in t^2 on
 * [0, 1] is good to 2e-8, and atan(t) = pi / 2 - atan(1 / t). */
DEVICE Reals arc_tangent(Reals values) {
#if REAL_IS_DOUBLE
  return narrow(arc_tangent64(widen(values)));
#else
  static const float TERMS[] = {0.0027662835F,  -0.0157312491F, 0.0421376236F,
                                -0.0745685483F, 0.106183706F,   -0.141977978F,
                                0.19991872F,    -0.333330367F,  0.999999982F};
  const Mask is_steep = values > 1;
  const Reals t = choose(is_steep, 1 / values, values);
  Reals ratio = splat(0);
  UNROLLED (i, (int)(sizeof TERMS / sizeof *TERMS)) ratio = ratio * (t * t) + TERMS[i];
  return choose(is_steep, (float)M_PI_2 - ratio * t, ratio * t);
#endif
}

DEVICE Reals reciprocal(Reals values) { return 1 / values; }

DEVICE Reals multiply_add(Reals left, Reals right, Reals term) {
#if defined(__FMA__) || defined(__ARM_FEATURE_FMA) || defined(__FP_FAST_FMA)
  EACH_LANE (lane) term[lane] = std::fma(left[lane], right[lane], term[lane]);
  return term;
#else
  return left * right + term;
#endif
}

DEVICE bool any_lane(Mask mask) {
  int32_t any = 0;
  EACH_LANE (lane) any |= mask[lane];
  return any;
}

DEVICE bool is_needed(Mask mask) { return any_lane(mask); }

/* Lane i gets the value of lane i ^ partner. */
template <class Wide> DEVICE Wide swapped(Wide values, int partner) {
  Wide other = values;
  UNROLLED (lane, (int)(sizeof values / sizeof values[0])) other[lane] = values[lane ^ partner];
  return other;
}
DEVICE Doubles swapped(Doubles values, int partner) {
  Doubles other;
  UNROLLED (i, QUADS) other.quads[i] = swapped(values.quads[i ^ partner / 4], partner % 4);
  return other;
}

template <class Wide> DEVICE void sum_groups(Wide values[], int count, int log_size) {
  UNROLLED (step, LOG_LANES)
    if (step < log_size)
      UNROLLED (i, count) values[i] += swapped(values[i], 1 << step);
}
DEVICE void sum_groups64(Doubles values[], int count, int log_size) {
  sum_groups(values, count, log_size);
}

DEVICE double team_sum64(Doubles values) {
  double sum = 0;
  UNROLLED (lane, LANES) sum += values.quads[lane / 4][lane % 4];
  return sum;
}

DEVICE void store_sums(const Reals *values, int count, Real *out) {
  for (int i = 0; i < count; i++) {
    Real half[LANES / 2];
    UNROLLED (lane, LANES / 2) half[lane] = values[i][lane] + values[i][lane + LANES / 2];
    UNROLLED (lane, LANES / 4) half[lane] += half[lane + LANES / 4];
    out[i] = LANES == 8 ? half[0] + half[1] : half[0];
  }
}
#define STORE_TEAM_SUMS(values, count, out) store_sums(values, count, out)

DEVICE void add_lanes(double *total, Doubles values) { *total += team_sum64(values); }

DEVICE void raise_to_lanes(double *peak, Doubles values) {
  values = larger64(values, splat64(*peak));
  UNROLLED (step, LOG_LANES) values = larger64(values, swapped(values, 1 << step));
  *peak = values.quads[0][0];
}
