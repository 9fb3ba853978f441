/* For passes: a rotation as a swing of the optical axis, and then a roll about it.
 *
 * Rolling a narrow lens only turns its image. So its rounded Jacobians and residuals are those of
 * the camera before the roll. That leaves J'J and J'r as they are, and a swing takes two numbers
 * and a third of a quaternion's arithmetic. The swing is the quaternion (1, g0, g1, 0), normalised.
 */
#pragma once

#include "backend/kernel.h"

/* In a narrow view's record, in place of its quaternion: g, then the roll's cosine and sine. */
enum { AT_ROLL = 2 };

/* Every pass must get the same bits for g, so no compiler may choose which products to fuse. */
DEVICE void split_rotation(const Doubles quaternion[4], Reals out[4]) {
  /* An axis that points exactly backwards would have an infinite g. */
  const Doubles least = splat64(REAL_IS_DOUBLE ? 1e-18 : 1e-9);
  const Reals w =
      narrow(choose64(below64(magnitude64(quaternion[0]), least), least, quaternion[0]));
  const Reals x = narrow(quaternion[1]);
  const Reals y = narrow(quaternion[2]);
  const Reals z = narrow(quaternion[3]);
  const Reals scale = reciprocal(multiply_add(w, w, z * z));
  out[0] = scale * multiply_add(w, x, z * y);
  out[1] = scale * multiply_add(w, y, -(z * x));
  out[AT_ROLL] = scale * multiply_add(w, w, -(z * z));
  out[AT_ROLL + 1] = scale * (2 * w * z);
}

/* v + h (g x v + g x (g x v)), with h = 2 / (1 + |g|^2). The inverse has -g. */
DEVICE void swing(Reals g0, Reals g1, const Reals v[3], Reals out[3]) {
  const Reals h = 2 * reciprocal(multiply_add(g0, g0, multiply_add(g1, g1, splat(1))));
  const Reals across = h * (g0 * v[1] - g1 * v[0]);
  const Reals t = h * v[2] + across;
  out[0] = v[0] + g1 * t;
  out[1] = v[1] - g0 * t;
  /* As t - v[2], the depth would have twice the error, and CG would break down sooner. */
  out[2] = (h - 1) * v[2] + across;
}

/* Turns the first two coordinates in place. */
DEVICE void roll(Reals cosine, Reals sine, Reals v[2]) {
  const Reals first = cosine * v[0] - sine * v[1];
  v[1] = sine * v[0] + cosine * v[1];
  v[0] = first;
}
