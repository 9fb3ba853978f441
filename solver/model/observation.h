/* For passes: products with an observation's Jacobians, F by its view's step and E by its point. */
#pragma once

#include "backend/kernel.h"
#include "model/rotation.h"
#include "model/swing.h"
#include "model/view.h"

/* Between the world and a view's record, or its state. */
#if GENERAL_LENS
DEFINE_ROTATIONS(DEVICE, rotate, unrotate, Reals)
#else
DEVICE void rotate(const Reals *view, const Reals v[3], Reals out[3]) {
  swing(view[0], view[1], v, out);
}
DEVICE void unrotate(const Reals *view, const Reals v[3], Reals out[3]) {
  swing(-view[0], -view[1], v, out);
}
#endif
DEFINE_ROTATIONS(DEVICE, rotate64, unrotate64, Doubles)

/* A view's record from its state, but for the centre. */
DEVICE void round_view(const Doubles *state, Reals view[AT_STEP]) {
  UNROLLED (i, AT_STEP) view[i] = narrow(state[i]);
  if (!GENERAL_LENS) split_rotation(state, view);
}

/* From the image's axes to those of the Jacobians' rows. */
DEVICE void align_residual(const Reals *view, Reals residual[2]) {
  if (!GENERAL_LENS) roll(view[AT_ROLL], -view[AT_ROLL + 1], residual);
}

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

#if GENERAL_LENS
enum { FIRST_COEFFICIENT = POSE_SIZE + GENERAL_FOCALS, PRINCIPAL_X = WIDTH - 2 };

/* Whether that entry of F is always 0. Compilers must not drop a product with 0 by themselves. */
DEVICE bool is_void(int row, int column) {
  return column == PRINCIPAL_X + 1 - row || (row == 0 && column == POSE_SIZE + 1);
}

/* u += F x, sum += F'u, and F: each for the lens's columns. */
DEVICE void apply_lens_columns(const Projection *at, const Reals *x, Reals u[2]) {
  UNROLLED (i, 2) {
    Reals bend = at->by_k[i][0] * x[FIRST_COEFFICIENT];
    UNROLLED (j, COEFFICIENTS - 1) bend += at->by_k[i][1 + j] * x[FIRST_COEFFICIENT + 1 + j];
    u[i] += at->gain[i] * bend;
    u[i] += at->by_first_focal[i] * x[POSE_SIZE];
    u[i] += at->weight * x[PRINCIPAL_X + i];
  }
  u[1] += at->by_second_focal * x[POSE_SIZE + 1];
}

DEVICE void add_to_lens(const Projection *at, const Reals u[2], Reals *sum) {
  UNROLLED (i, 2) {
    const Reals pull = at->gain[i] * u[i];
    UNROLLED (j, COEFFICIENTS) sum[FIRST_COEFFICIENT + j] += at->by_k[i][j] * pull;
    sum[POSE_SIZE] += at->by_first_focal[i] * u[i];
    sum[PRINCIPAL_X + i] += at->weight * u[i];
  }
  sum[POSE_SIZE + 1] += at->by_second_focal * u[1];
}

DEVICE void lens_columns(const Projection *at, Reals F[2][WIDTH]) {
  UNROLLED (i, 2) {
    F[i][POSE_SIZE] = at->by_first_focal[i];
    F[i][POSE_SIZE + 1] = i ? at->by_second_focal : splat(0);
    UNROLLED (j, COEFFICIENTS) F[i][FIRST_COEFFICIENT + j] = at->gain[i] * at->by_k[i][j];
    UNROLLED (j, 2) F[i][PRINCIPAL_X + j] = i == j ? at->weight : splat(0);
  }
}
#else
DEVICE bool is_void(int row, int column) { return (void)row, (void)column, false; }

DEVICE void apply_lens_columns(const Projection *at, const Reals *x, Reals u[2]) {
  UNROLLED (i, 2) u[i] += DOT3(at->by_k, x + POSE_SIZE) * at->p[i];
}

DEVICE void add_to_lens(const Projection *at, const Reals u[2], Reals *sum) {
  UNROLLED (j, LENS_SIZE) sum[POSE_SIZE + j] += at->by_k[j] * (at->p[0] * u[0] + at->p[1] * u[1]);
}

DEVICE void lens_columns(const Projection *at, Reals F[2][WIDTH]) {
  UNROLLED (i, 2)
    UNROLLED (j, LENS_SIZE) F[i][POSE_SIZE + j] = at->by_k[j] * at->p[i];
}
#endif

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
  UNROLLED (i, 2) u[i] = DOT3(at->by_P[i], move);
  apply_lens_columns(at, x, u);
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
  add_to_lens(at, u, sum);
}

/* sum += E'u */
DEVICE void add_to_point(const Projection *at, const Reals *view, const Reals u[2], Reals sum[3]) {
  Reals pull[3];
  Reals turned[3];
  UNROLLED (i, 3) pull[i] = at->by_P[0][i] * u[0] + at->by_P[1][i] * u[1];
  unrotate(view, pull, turned);
  UNROLLED (i, 3) sum[i] += turned[i];
}

/* The step is in the camera's own frame, after any roll. */
DEVICE void view_jacobian(const Projection *at, const Reals *view, Reals F[2][WIDTH]) {
  Reals P[3] = {at->P[0], at->P[1], at->P[2]};
  if (!GENERAL_LENS) roll(view[AT_ROLL], view[AT_ROLL + 1], P);
  UNROLLED (i, 2) {
    UNROLLED (j, 3) F[i][3 + j] = at->by_P[i][j];
    if (!GENERAL_LENS) roll(view[AT_ROLL], view[AT_ROLL + 1], F[i] + 3);
    CROSS(F[i], P, F[i] + 3);
  }
  lens_columns(at, F);
}

DEVICE void point_jacobian(const Projection *at, const Reals *view, Reals E[2][3]) {
  UNROLLED (i, 2) unrotate(view, at->by_P[i], E[i]);
}
