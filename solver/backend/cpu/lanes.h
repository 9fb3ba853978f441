/* A team's lanes as vector registers. cuda/lanes.cuh says what each function does. */
#pragma once

#include <string.h>
#ifdef __AVX2__
#include <immintrin.h>
#endif

enum { LANES = 32 / sizeof(Real) };

typedef Real Reals __attribute__((vector_size(LANES * sizeof(Real))));
typedef double Doubles __attribute__((vector_size(LANES * sizeof(double))));
typedef int32_t Indices __attribute__((vector_size(LANES * sizeof(int32_t))));
typedef Indices Mask;
typedef int64_t WideMask __attribute__((vector_size(sizeof(Doubles))));

// NOLINTNEXTLINE(bugprone-macro-parentheses): `lane` is declared here
#define EACH_LANE(lane) for (int lane = 0; lane < LANES; lane++)
#define LANE(values, lane) (values)[lane]

DEVICE Indices lane_numbers(void) {
#if REAL_IS_DOUBLE
  return (Indices){0, 1, 2, 3};
#else
  return (Indices){0, 1, 2, 3, 4, 5, 6, 7};
#endif
}

DEVICE bool is_first_lane(void) { return true; }

/* Subtracting 0 changes no number, so it compiles to a broadcast. */
DEVICE Reals splat(Real value) { return value - (Reals){0}; }
DEVICE Doubles splat64(double value) { return value - (Doubles){0}; }
DEVICE Indices splat_index(int32_t value) { return value - (Indices){0}; }
DEVICE Reals narrow(Doubles values) { return __builtin_convertvector(values, Reals); }
DEVICE Doubles widen(Reals values) { return __builtin_convertvector(values, Doubles); }
DEVICE Indices whole(Reals values) { return __builtin_convertvector(values, Indices); }
DEVICE Indices whole64(Doubles values) { return __builtin_convertvector(values, Indices); }

DEVICE Indices choose_index(Mask mask, Indices yes, Indices no) {
  return (mask & yes) | (~mask & no);
}

DEVICE Doubles choose64(Mask mask, Doubles yes, Doubles no) {
  const WideMask wide = __builtin_convertvector(mask, WideMask);
  return (Doubles)((wide & (WideMask)yes) | (~wide & (WideMask)no));
}

DEVICE Reals choose(Mask mask, Reals yes, Reals no) {
#if REAL_IS_DOUBLE
  return choose64(mask, yes, no);
#else
  return (Reals)choose_index(mask, (Indices)yes, (Indices)no);
#endif
}

DEVICE Mask below64(Doubles left, Doubles right) {
  Mask mask;
  EACH_LANE (lane) mask[lane] = left[lane] < right[lane] ? -1 : 0;
  return mask;
}

DEVICE Doubles larger64(Doubles left, Doubles right) {
  EACH_LANE (lane) left[lane] = left[lane] > right[lane] ? left[lane] : right[lane];
  return left;
}

DEVICE Doubles magnitude64(Doubles values) { return (Doubles)((WideMask)values & INT64_MAX); }

DEVICE Doubles reciprocal_root64(Doubles values) {
  EACH_LANE (lane) values[lane] = sqrt(values[lane]);
  return 1 / values;
}

DEVICE Reals reciprocal_root(Reals values) {
  EACH_LANE (lane) values[lane] = (Real)sqrt(values[lane]);
  return 1 / values;
}

DEVICE Doubles arc_tangent64(Doubles values) {
  EACH_LANE (lane) values[lane] = atan(values[lane]);
  return values;
}

/* libm's takes a lane at a time. For floats, Chebyshev's interpolant of atan(t) / t in t^2 on
 * [0, 1] is good to 2e-8, and atan(t) = pi / 2 - atan(1 / t). */
DEVICE Reals arc_tangent(Reals values) {
#if REAL_IS_DOUBLE
  return arc_tangent64(values);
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
DEVICE Doubles reciprocal64(Doubles values) { return 1 / values; }

DEVICE bool any_lane(Mask mask) {
  int32_t any = 0;
  EACH_LANE (lane) any |= mask[lane];
  return any;
}

DEVICE bool is_needed(Mask mask) { return any_lane(mask); }

#define DEFINE_ACCESS(suffix, Wide, Scalar)                                                        \
  DEVICE Wide load##suffix(const Scalar *row) {                                                    \
    Wide values;                                                                                   \
    memcpy(&values, row, sizeof values);                                                           \
    return values;                                                                                 \
  }                                                                                                \
  DEVICE Wide load_at##suffix(const Scalar *base, Indices at) {                                    \
    Wide values = {0};                                                                             \
    UNROLLED (lane, LANES) values[lane] = base[(uint32_t)at[lane]];                                \
    return values;                                                                                 \
  }                                                                                                \
  DEVICE void store##suffix(Scalar row[], Wide values) { memcpy(row, &values, sizeof values); }    \
  DEVICE void store_at##suffix(Scalar base[], Indices at, Mask mask, Wide values) {                \
    UNROLLED (lane, LANES)                                                                         \
      if (mask[lane]) base[(uint32_t)at[lane]] = values[lane];                                     \
  }                                                                                                \
  DEVICE void sum_groups##suffix(Wide values[], int count, int log_size) {                         \
    for (int step = 0; step < log_size; step++)                                                    \
      UNROLLED (i, count) {                                                                        \
        Wide other;                                                                                \
        EACH_LANE (lane) other[lane] = values[i][lane ^ (1 << step)];                              \
        values[i] += other;                                                                        \
      }                                                                                            \
  }
DEFINE_ACCESS(, Reals, Real)
DEFINE_ACCESS(64, Doubles, double)
DEFINE_ACCESS(_index, Indices, int32_t)
#undef DEFINE_ACCESS

DEVICE Indices stream_at_index(const int32_t *base, Indices at) { return load_at_index(base, at); }
DEVICE Indices stream_index(const int32_t *base, uint32_t first) {
  return load_index(base + first);
}

/* A CPU foresees reads in a row by itself. */
DEVICE Doubles load_ahead64(const double *row) { return load64(row); }
DEVICE void prefetch(const void *first, int64_t bytes) { (void)first, (void)bytes; }

/* Four numbers from each lane's record, transposed. */
DEVICE void gather_four64(const double *base, int stride, Indices at, Doubles *out) {
#ifdef __AVX2__
  union {
    Doubles whole;
    __m256d part[LANES / 4];
  } fields[4];
  UNROLLED (part, LANES / 4)
    UNROLLED (pair, 2) {
      const double *from[4];
      UNROLLED (i, 4) from[i] = base + (size_t)(uint32_t)at[4 * part + i] * stride + 2L * pair;
      const __m256d even = _mm256_loadu2_m128d(from[2], from[0]);
      const __m256d odd = _mm256_loadu2_m128d(from[3], from[1]);
      fields[2L * pair].part[part] = _mm256_unpacklo_pd(even, odd);
      fields[2L * pair + 1].part[part] = _mm256_unpackhi_pd(even, odd);
    }
  UNROLLED (i, 4) out[i] = fields[i].whole;
#else
  EACH_LANE (lane)
    UNROLLED (i, 4) out[i][lane] = base[(size_t)(uint32_t)at[lane] * stride + i];
#endif
}

DEVICE void gather_four(const Real *base, int stride, Indices at, Reals *out) {
#if REAL_IS_DOUBLE
  gather_four64(base, stride, at, out);
#elif defined(__AVX2__)
  __m256 rows[4];
  UNROLLED (i, 4)
    rows[i] = _mm256_loadu2_m128(base + (size_t)(uint32_t)at[i + 4] * stride,
                                 base + (size_t)(uint32_t)at[i] * stride);
  const __m256 low[2] = {_mm256_unpacklo_ps(rows[0], rows[1]),
                         _mm256_unpacklo_ps(rows[2], rows[3])};
  const __m256 high[2] = {_mm256_unpackhi_ps(rows[0], rows[1]),
                          _mm256_unpackhi_ps(rows[2], rows[3])};
  out[0] = _mm256_shuffle_ps(low[0], low[1], 0x44);
  out[1] = _mm256_shuffle_ps(low[0], low[1], 0xee);
  out[2] = _mm256_shuffle_ps(high[0], high[1], 0x44);
  out[3] = _mm256_shuffle_ps(high[0], high[1], 0xee);
#else
  EACH_LANE (lane)
    UNROLLED (i, 4) out[i][lane] = base[(size_t)(uint32_t)at[lane] * stride + i];
#endif
}

DEVICE void gather(const Real *base, int stride, Indices at, int count, Reals *out) {
  UNROLLED (i, count / 4) gather_four(base + 4L * i, stride, at, out + 4L * i);
}

DEVICE void gather64(const double *base, int stride, Indices at, int count, Doubles *out) {
  UNROLLED (i, count / 4) gather_four64(base + 4L * i, stride, at, out + 4L * i);
}

DEVICE void scatter(Real *base, int stride, Indices at, Mask mask, int count, const Reals *values) {
  UNROLLED (lane, LANES)
    if (mask[lane])
      UNROLLED (i, count) base[(size_t)(uint32_t)at[lane] * stride + i] = values[i][lane];
}

DEVICE void store_pairs(Real *row, const Reals pair[2]) {
  EACH_LANE (lane)
    UNROLLED (i, 2) row[2 * lane + i] = pair[i][lane];
}

DEVICE void load_pairs_at(const Real *base, Indices at, Reals pair[2]) {
  UNROLLED (i, 2) {
    Reals values = {0};
    UNROLLED (lane, LANES) values[lane] = base[2 * (size_t)(uint32_t)at[lane] + i];
    pair[i] = values;
  }
}

DEVICE void broadcast(const Real *record, int count, Reals *out) {
  for (int i = 0; i < count; i++) out[i] = splat(record[i]);
}

DEVICE double team_sum64(Doubles values) {
  double sum = 0;
  EACH_LANE (lane) sum += values[lane];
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
  EACH_LANE (lane) *peak = values[lane] > *peak ? values[lane] : *peak;
}
