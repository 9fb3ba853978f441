/* For passes: products with an observation's Jacobians, F by its view's step and E by its point. */
#pragma once

#include "backend/kernel.h"
#include "model/rotation.h"
#include "model/view.h"

#define Scalar Real
#define Number Reals
#define TYPED(name) name
#include "model/projection.h"
#undef Scalar
#undef Number
#undef TYPED

#define Scalar double
#define Number Doubles
#define TYPED(name) name##64
#include "model/projection.h" // NOLINT(readability-duplicate-include): for another type
#undef Scalar
#undef Number
#undef TYPED

/* u = F x - E y; `y` may be NULL. */
DEVICE void apply_jacobians(const Projection *at, const Reals *view, const Reals *x, const Reals *y,
                            Reals u[2]) {
  Reals move[3];
  CROSS(move, x, at->P);
  UNROLLED (i, 3) move[i] += x[3 + i];
  if (y) {
    Reals turned[3];
    rotate(view, y, turned);
    UNROLLED (i, 3) move[i] -= turned[i];
  }
  UNROLLED (i, 2) {
#if GENERAL_LENS
    u[i] = DOT3(at->by_P[i], move);
    UNROLLED (j, LENS_SIZE) u[i] += at->by_k[i][j] * x[POSE_SIZE + j];
#else
    u[i] = DOT3(at->by_P[i], move) + DOT3(at->by_k, x + POSE_SIZE) * at->p[i];
#endif
  }
}

/* sum += F'u */
DEVICE void add_to_view(const Projection *at, const Reals u[2], Reals *sum) {
  Reals pull[3];
  Reals torque[3];
  UNROLLED (i, 3) pull[i] = at->by_P[0][i] * u[0] + at->by_P[1][i] * u[1];
  CROSS(torque, at->P, pull);
  UNROLLED (i, 3) {
    sum[i] += torque[i];
    sum[3 + i] += pull[i];
  }
  UNROLLED (j, LENS_SIZE) {
#if GENERAL_LENS
    sum[POSE_SIZE + j] += at->by_k[0][j] * u[0] + at->by_k[1][j] * u[1];
#else
    sum[POSE_SIZE + j] += at->by_k[j] * (at->p[0] * u[0] + at->p[1] * u[1]);
#endif
  }
}

/* sum += E'u */
DEVICE void add_to_point(const Projection *at, const Reals *view, const Reals u[2], Reals sum[3]) {
  Reals pull[3];
  Reals turned[3];
  UNROLLED (i, 3) pull[i] = at->by_P[0][i] * u[0] + at->by_P[1][i] * u[1];
  unrotate(view, pull, turned);
  UNROLLED (i, 3) sum[i] += turned[i];
}

DEVICE void view_jacobian(const Projection *at, Reals F[2][WIDTH]) {
  UNROLLED (i, 2) {
    CROSS(F[i], at->P, at->by_P[i]);
    UNROLLED (j, 3) F[i][3 + j] = at->by_P[i][j];
#if GENERAL_LENS
    UNROLLED (j, LENS_SIZE) F[i][POSE_SIZE + j] = at->by_k[i][j];
#else
    UNROLLED (j, LENS_SIZE) F[i][POSE_SIZE + j] = at->by_k[j] * at->p[i];
#endif
  }
}

DEVICE void point_jacobian(const Projection *at, const Reals *view, Reals E[2][3]) {
  UNROLLED (i, 2) unrotate(view, at->by_P[i], E[i]);
}
