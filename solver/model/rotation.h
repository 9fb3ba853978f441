/* Rotations as unit quaternions w, x, y, z. */
#pragma once

#include "backend/declare.h"

#include <math.h>

/* out = a x b, for arrays of any arithmetic type. */
#define CROSS(out, a, b)                                                                           \
  UNROLLED (axis, 3)                                                                               \
  (out)[axis] =                                                                                    \
      (a)[(axis + 1) % 3] * (b)[(axis + 2) % 3] - (a)[(axis + 2) % 3] * (b)[(axis + 1) % 3]
#define DOT3(a, b) ((a)[0] * (b)[0] + (a)[1] * (b)[1] + (a)[2] * (b)[2])

/* With q = (w, u) and t = 2 u x v, the rotation gives v + w t + u x t; its inverse has -w. */
// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names and types
#define DEFINE_ROTATIONS(qualifier, forward, inverse, Type)                                        \
  qualifier void forward(const Type q[4], const Type v[3], Type out[3]) {                          \
    Type t[3];                                                                                     \
    Type second[3];                                                                                \
    CROSS(t, q + 1, v);                                                                            \
    CROSS(second, q + 1, t);                                                                       \
    UNROLLED (i, 3) out[i] = v[i] + 2 * (second[i] + q[0] * t[i]);                                 \
  }                                                                                                \
  qualifier void inverse(const Type q[4], const Type v[3], Type out[3]) {                          \
    const Type opposite[4] = {-q[0], q[1], q[2], q[3]};                                            \
    forward(opposite, v, out);                                                                     \
  }
// NOLINTEND(bugprone-macro-parentheses)
DEFINE_ROTATIONS(PORTABLE, rotate_vector, unrotate_vector, double)

PORTABLE void quaternion_of(const double angle_axis[3], double q[4]) {
  const double angle = sqrt(DOT3(angle_axis, angle_axis));
  const double scale = angle > 1e-8 ? sin(angle / 2) / angle : 0.5;
  q[0] = cos(angle / 2);
  UNROLLED (i, 3) q[1 + i] = scale * angle_axis[i];
}

/* First `right`, then `left`; normalised, so that rounding does not build up. */
PORTABLE void compose_rotations(const double left[4], const double right[4], double q[4]) {
  q[0] = left[0] * right[0] - DOT3(left + 1, right + 1);
  CROSS(q + 1, left + 1, right + 1);
  UNROLLED (i, 3) q[1 + i] += left[0] * right[1 + i] + right[0] * left[1 + i];
  const double scale = 1 / sqrt(q[0] * q[0] + DOT3(q + 1, q + 1));
  UNROLLED (i, 4) q[i] *= scale;
}

/* out = J v, where R(w + v) = R(J v) R(w) to first order. With a = |w|,
 * J = I + (1 - cos a) / a^2 [w]x + (a - sin a) / a^3 [w]x^2. */
PORTABLE void apply_left_jacobian(const double w[3], const double v[3], double out[3]) {
  const double square = DOT3(w, w);
  const double angle = sqrt(square);
  const bool is_small = angle < 1e-3;
  const double half_sine = sin(angle / 2);
  const double first = is_small ? 0.5 - square / 24 : 2 * half_sine * half_sine / square;
  const double second = is_small ? 1.0 / 6 - square / 120 : (angle - sin(angle)) / (square * angle);
  double once[3];
  double twice[3];
  CROSS(once, w, v);
  CROSS(twice, w, once);
  UNROLLED (i, 3) out[i] = v[i] + first * once[i] + second * twice[i];
}

/* A pose (angle-axis, translation) as a quaternion and the camera's centre, -R't. */
PORTABLE void frame_of_pose(const double pose[6], double frame[7]) {
  const double back[3] = {-pose[3], -pose[4], -pose[5]};
  quaternion_of(pose, frame);
  unrotate_vector(frame, back, frame + 4);
}
