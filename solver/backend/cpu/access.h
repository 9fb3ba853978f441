/* A team's loads and stores. cuda/lanes.cuh says what each function does. */
#pragma once

#include "backend/cpu/lanes.h"

#include <string.h>
#ifdef __AVX2__
#include <immintrin.h>
#endif

#define DEFINE_ACCESS(suffix, Wide, Scalar)                                                        \
  DEVICE Wide load##suffix(const Scalar *row) {                                                    \
    Wide values;                                                                                   \
    memcpy(&values, row, sizeof values);                                                           \
    return values;                                                                                 \
  }                                                                                                \
  DEVICE Wide load_at##suffix(const Scalar *base, Indices at) {                                    \
    Wide values = {};                                                                              \
    UNROLLED (lane, LANES) values[lane] = base[(uint32_t)at[lane]];                                \
    return values;                                                                                 \
  }                                                                                                \
  DEVICE void store##suffix(Scalar row[], Wide values) { memcpy(row, &values, sizeof values); }    \
  DEVICE void store_at##suffix(Scalar base[], Indices at, Mask mask, Wide values) {                \
    UNROLLED (lane, LANES)                                                                         \
      if (mask[lane]) base[(uint32_t)at[lane]] = values[lane];                                     \
  }
DEFINE_ACCESS(, Reals, Real)
DEFINE_ACCESS(_index, Indices, int32_t)
#undef DEFINE_ACCESS

DEVICE Doubles load64(const double *row) {
  Doubles values;
  UNROLLED (i, QUADS) memcpy(&values.quads[i], row + 4L * i, sizeof(Quad));
  return values;
}

DEVICE void store64(double *row, Doubles values) {
  UNROLLED (i, QUADS) memcpy(row + 4L * i, &values.quads[i], sizeof(Quad));
}

/* Most slices have one point in each lane, and those lie in a row. */
DEVICE Mask out_of_row(Indices at) { return at - lane_numbers() != at[0]; }

DEVICE Doubles load_at64(const double *base, Indices at) {
  if (!any_lane(out_of_row(at))) return load64(base + (uint32_t)at[0]);
  Doubles values;
  UNROLLED (i, QUADS)
    values.quads[i] = Quad{base[(uint32_t)at[4 * i]], base[(uint32_t)at[4 * i + 1]],
                           base[(uint32_t)at[4 * i + 2]], base[(uint32_t)at[4 * i + 3]]};
  return values;
}

DEVICE void store_at64(double *base, Indices at, Mask mask, Doubles values) {
  if (!any_lane(out_of_row(at) | (mask == 0))) return store64(base + (uint32_t)at[0], values);
  UNROLLED (lane, LANES)
    if (mask[lane]) base[(uint32_t)at[lane]] = values.quads[lane / 4][lane % 4];
}

DEVICE Indices stream_at_index(const int32_t *base, Indices at) { return load_at_index(base, at); }
DEVICE Indices stream_index(const int32_t *base, uint32_t first) {
  return load_index(base + first);
}

/* A CPU foresees reads in a row by itself. */
DEVICE Doubles load_ahead64(const double *row) { return load64(row); }
DEVICE void prefetch(const void *first, int64_t bytes) { (void)first, (void)bytes; }

/* Two numbers from each lane's record, transposed. */
DEVICE void gather_two64(const double *base, int stride, Indices at, Doubles *out) {
#ifdef __AVX2__
  UNROLLED (part, QUADS) {
    const double *from[4];
    UNROLLED (i, 4) from[i] = base + (size_t)(uint32_t)at[4 * part + i] * stride;
    const __m256d even = _mm256_loadu2_m128d(from[2], from[0]);
    const __m256d odd = _mm256_loadu2_m128d(from[3], from[1]);
    out[0].quads[part] = _mm256_unpacklo_pd(even, odd);
    out[1].quads[part] = _mm256_unpackhi_pd(even, odd);
  }
#else
  EACH_LANE (lane)
    UNROLLED (i, 2) out[i][lane] = base[(size_t)(uint32_t)at[lane] * stride + i];
#endif
}

DEVICE void gather64(const double *base, int stride, Indices at, int count, Doubles *out) {
  UNROLLED (i, count / 2) gather_two64(base + 2L * i, stride, at, out + 2L * i);
}

#ifdef __AVX2__
/* Of the 4 x 4 matrix in the registers' low halves, and of that in their high halves. */
DEVICE void transpose_halves(const __m256 rows[4], __m256 out[4]) {
  const __m256 low[2] = {_mm256_unpacklo_ps(rows[0], rows[1]),
                         _mm256_unpacklo_ps(rows[2], rows[3])};
  const __m256 high[2] = {_mm256_unpackhi_ps(rows[0], rows[1]),
                          _mm256_unpackhi_ps(rows[2], rows[3])};
  out[0] = _mm256_shuffle_ps(low[0], low[1], 0x44);
  out[1] = _mm256_shuffle_ps(low[0], low[1], 0xee);
  out[2] = _mm256_shuffle_ps(high[0], high[1], 0x44);
  out[3] = _mm256_shuffle_ps(high[0], high[1], 0xee);
}
#endif

DEVICE void gather_four(const Real *base, int stride, Indices at, Reals *out) {
#if REAL_IS_DOUBLE
  Doubles fields[4];
  gather64(base, stride, at, 4, fields);
  UNROLLED (i, 4) out[i] = narrow(fields[i]);
#elif defined(__AVX2__)
  __m256 rows[4];
  UNROLLED (i, 4)
    rows[i] = _mm256_loadu2_m128(base + (size_t)(uint32_t)at[i + 4] * stride,
                                 base + (size_t)(uint32_t)at[i] * stride);
  transpose_halves(rows, out);
#else
  EACH_LANE (lane)
    UNROLLED (i, 4) out[i][lane] = base[(size_t)(uint32_t)at[lane] * stride + i];
#endif
}

DEVICE void gather(const Real *base, int stride, Indices at, int count, Reals *out) {
  UNROLLED (i, count / 4) gather_four(base + 4L * i, stride, at, out + 4L * i);
}

DEVICE void scatter_four(Real *base, int stride, Indices at, Mask mask, const Reals *values) {
#if defined(__AVX2__) && !REAL_IS_DOUBLE
  __m256 rows[4];
  transpose_halves(values, rows);
  UNROLLED (lane, LANES)
    if (mask[lane])
      _mm_storeu_ps(base + (size_t)(uint32_t)at[lane] * stride,
                    lane < 4 ? _mm256_castps256_ps128(rows[lane % 4])
                             : _mm256_extractf128_ps(rows[lane % 4], 1));
#else
  UNROLLED (lane, LANES)
    if (mask[lane])
      UNROLLED (i, 4) base[(size_t)(uint32_t)at[lane] * stride + i] = values[i][lane];
#endif
}

DEVICE void scatter(Real *base, int stride, Indices at, Mask mask, int count, const Reals *values) {
  UNROLLED (i, count / 4) scatter_four(base + 4L * i, stride, at, mask, values + 4L * i);
}

DEVICE void store_pairs(Real *row, const Reals pair[2]) {
  EACH_LANE (lane)
    UNROLLED (i, 2) row[2 * lane + i] = pair[i][lane];
}

DEVICE void load_pairs_at(const Real *base, Indices at, Reals pair[2]) {
  UNROLLED (i, 2) {
    Reals values = {};
    UNROLLED (lane, LANES) values[lane] = base[2 * (size_t)(uint32_t)at[lane] + i];
    pair[i] = values;
  }
}

DEVICE void broadcast(const Real *record, int count, Reals *out) {
  for (int i = 0; i < count; i++) out[i] = splat(record[i]);
}
