/* For passes: one point's normal equations, 3 x 3. */
#pragma once

#include "scene/walk.h"

typedef struct PointNormal {
  Doubles C[6], g[3];
} PointNormal;

DEVICE Doubles trace_of(const PointNormal *normal) {
  return normal->C[0] + normal->C[2] + normal->C[5];
}

/* A held point's C is zero. */
DEVICE Mask is_free_point(const PointNormal *normal) {
  return below64(splat64(0), trace_of(normal));
}

/* out = L v, and out = L'L v, for a lower triangle. */
#define DEFINE_FACTOR_PRODUCTS(once, twice, Type)                                                  \
  DEVICE void once(const Type L[6], const Type v[3], Type out[3]) {                                \
    out[0] = L[0] * v[0];                                                                          \
    out[1] = L[1] * v[0] + L[2] * v[1];                                                            \
    out[2] = L[3] * v[0] + L[4] * v[1] + L[5] * v[2];                                              \
  }                                                                                                \
  DEVICE void twice(const Type L[6], const Type v[3], Type out[3]) {                               \
    Type half[3];                                                                                  \
    once(L, v, half);                                                                              \
    out[0] = L[0] * half[0] + L[1] * half[1] + L[3] * half[2];                                     \
    out[1] = L[2] * half[1] + L[4] * half[2];                                                      \
    out[2] = L[5] * half[2];                                                                       \
  }
DEFINE_FACTOR_PRODUCTS(apply_factor, solve_point, Reals)
DEFINE_FACTOR_PRODUCTS(apply_factor64, solve_point64, Doubles)

/* Where the point's record keeps an entry of the factor from FACTOR_RECORD on. */
DEVICE int place_in_point(int entry) { return (entry - FACTOR_RECORD) * AT_POINT_STEP + 3; }

DEVICE void gather_point(const Linearization *at, Indices point, Reals record[POINT_RECORD],
                         Reals factor[FACTOR_SIZE]) {
  gather((const Real *)at->points, POINT_RECORD, point, POINT_RECORD, record);
  gather((const Real *)at->factors, FACTOR_RECORD, point, FACTOR_RECORD, factor);
  UNROLLED (i, FACTOR_SIZE)
    if (i >= FACTOR_RECORD) factor[i] = record[place_in_point(i)];
}

DEVICE Real point_factor_entry(const Linearization *at, int64_t point, int entry) {
  if (entry < FACTOR_RECORD) return ((const Real *)at->factors)[point * FACTOR_RECORD + entry];
  return ((const Real *)at->points)[point * POINT_RECORD + place_in_point(entry)];
}

/* Writes the second half of the tracks' records, from `record`. */
DEVICE void scatter_point_steps(const Linearization *at, const Track *track,
                                const Reals record[POINT_RECORD]) {
  scatter((Real *)at->points + AT_POINT_STEP, POINT_RECORD, track->point, track->leads,
          POINT_RECORD - AT_POINT_STEP, record + AT_POINT_STEP);
}

DEVICE PointNormal load_normal(const Linearization *at, int64_t stride, Indices point) {
  PointNormal normal;
  UNROLLED (i, 6) normal.C[i] = load_at64(at->normals + i * stride, point);
  UNROLLED (i, 3) normal.g[i] = load_at64(at->normals + (6 + i) * stride, point);
  return normal;
}

DEVICE void store_normal(const Linearization *at, int64_t stride, const Track *track,
                         const PointNormal *normal) {
  UNROLLED (i, 6) store_at64(at->normals + i * stride, track->point, track->leads, normal->C[i]);
  UNROLLED (i, 3)
    store_at64(at->normals + (6 + i) * stride, track->point, track->leads, normal->g[i]);
}

/* Marquardt's diagonal. */
DEVICE void point_damping(const Linearization *at, int64_t stride, Indices point,
                          const PointNormal *normal, double lambda, Doubles damping[3]) {
  const Doubles trace = trace_of(normal);
  UNROLLED (i, 3) {
    Doubles diagonal = normal->C[lower_at(i, i)];
    if (at->clamps_damping) {
      const Doubles scale = load_at64(at->point_scale + i * stride, point);
      const Doubles unit = reciprocal64(scale * scale);
      diagonal = -larger64(-larger64(diagonal, 1e-6 * unit), -1e32 * unit);
    } else {
      diagonal = larger64(diagonal, 1e-12 * trace);
    }
    damping[i] = lambda * diagonal;
  }
}

/* The inverse of the Cholesky factor of C + damping; zero for a zero C. No true pivot is below the
 * damping, so one that rounding puts there is raised. */
DEVICE void factor_point(const PointNormal *normal, const Doubles damping[3], Doubles L[6]) {
  const Doubles *C = normal->C;
  const Mask is_free = is_free_point(normal);
  const Doubles zero = splat64(0);
  L[0] = choose64(is_free, reciprocal_root64(C[0] + damping[0]), zero);
  const Doubles l10 = C[1] * L[0];
  const Doubles l20 = C[3] * L[0];
  const Doubles second = larger64(C[2] - l10 * l10, 1e-16 * C[2]) + damping[1];
  L[2] = choose64(is_free, reciprocal_root64(second), zero);
  const Doubles l21 = (C[4] - l10 * l20) * L[2];
  const Doubles third = larger64(C[5] - l20 * l20 - l21 * l21, 1e-16 * C[5]) + damping[2];
  L[5] = choose64(is_free, reciprocal_root64(third), zero);
  L[1] = -l10 * L[0] * L[2];
  L[4] = -l21 * L[2] * L[5];
  L[3] = -(l20 * L[0] + l21 * L[1]) * L[5];
}

/* z = (C + damping)^-1 g, with the damping and the factor that give it. */
typedef struct DampedPoint {
  Doubles damping[3], L[6], z[3];
} DampedPoint;

DEVICE DampedPoint damp_point(const Linearization *at, int64_t stride, Indices point,
                              const PointNormal *normal, double lambda) {
  DampedPoint damped;
  point_damping(at, stride, point, normal, lambda, damped.damping);
  factor_point(normal, damped.damping, damped.L);
  solve_point64(damped.L, normal->g, damped.z);
  return damped;
}

/* A position as the records hold it: rounded, and what that lost. */
DEVICE void round_position(const double origin[3], const Doubles position[3], Reals high[3],
                           Reals low[3]) {
  UNROLLED (i, 3) {
    const Doubles shifted = position[i] - origin[i];
    high[i] = narrow(shifted);
    low[i] = narrow(shifted - widen(high[i]));
  }
}

/* Fills the records of the points in the lanes of `mask`. */
DEVICE void record_point(const Linearization *at, int64_t stride, Indices point, Mask mask,
                         const Doubles position[3], const PointNormal *normal, double lambda) {
  const DampedPoint damped = damp_point(at, stride, point, normal, lambda);
  Reals record[POINT_RECORD];
  Reals low[LOW_RECORD];
  Reals factor[FACTOR_SIZE];
  round_position(at->origin, position, record, low);
  UNROLLED (i, 3) record[AT_POINT_STEP + i] = narrow(damped.z[i]);
  UNROLLED (i, FACTOR_SIZE) {
    factor[i] = narrow(damped.L[i]);
    if (i >= FACTOR_RECORD) record[place_in_point(i)] = factor[i];
  }
  low[3] = splat(0);
  scatter((Real *)at->points, POINT_RECORD, point, mask, POINT_RECORD, record);
  scatter((Real *)at->factors, FACTOR_RECORD, point, mask, FACTOR_RECORD, factor);
  if (at->point_lows) scatter((Real *)at->point_lows, LOW_RECORD, point, mask, LOW_RECORD, low);
}
