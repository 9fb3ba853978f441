/* Vectors, rotations and camera placements, for making and moving scenes. */
#pragma once

#include "datasets/draws.h"

typedef struct Vector {
  double x, y, z;
} Vector;

/* A unit quaternion. */
typedef struct Turn {
  double w;
  Vector v;
} Turn;

/* A camera at `centre`; `turn` takes its axes to the world's. */
typedef struct Stance {
  Turn turn;
  Vector centre;
} Stance;

static inline Vector vector_load(const double *from) { return (Vector){from[0], from[1], from[2]}; }

static inline void vector_store(Vector v, double *to) { to[0] = v.x, to[1] = v.y, to[2] = v.z; }

static inline Vector vector_scaled(double s, Vector v) {
  return (Vector){s * v.x, s * v.y, s * v.z};
}

static inline Vector vector_plus(Vector a, Vector b) {
  return (Vector){a.x + b.x, a.y + b.y, a.z + b.z};
}

static inline Vector vector_minus(Vector a, Vector b) {
  return vector_plus(a, vector_scaled(-1, b));
}

static inline double vector_dot(Vector a, Vector b) { return a.x * b.x + a.y * b.y + a.z * b.z; }

static inline double vector_length(Vector v) { return sqrt(vector_dot(v, v)); }

static inline Vector vector_cross(Vector a, Vector b) {
  return (Vector){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

/* Adds independent noise of deviation `sigma` to each coordinate. */
static inline Vector vector_shaken(Vector v, double sigma, double draw(Draws *), Draws *draws) {
  v.x += sigma * draw(draws);
  v.y += sigma * draw(draws);
  v.z += sigma * draw(draws);
  return v;
}

static inline Turn turn_of(Vector angle_axis) {
  const double angle = vector_length(angle_axis);
  return (Turn){cos(angle / 2),
                vector_scaled(angle > 0 ? sin(angle / 2) / angle : 0.5, angle_axis)};
}

static inline Vector turn_angle_axis(Turn turn) {
  const double sine = vector_length(turn.v), angle = 2 * atan2(sine, fabs(turn.w));
  return vector_scaled(copysign(sine > 0 ? angle / sine : 2, turn.w), turn.v);
}

static inline Turn turn_inverse(Turn turn) { return (Turn){turn.w, vector_scaled(-1, turn.v)}; }

/* First b, then a. */
static inline Turn turn_product(Turn a, Turn b) {
  const Vector mixed = vector_plus(vector_scaled(a.w, b.v), vector_scaled(b.w, a.v));
  return (Turn){a.w * b.w - vector_dot(a.v, b.v), vector_plus(mixed, vector_cross(a.v, b.v))};
}

static inline Vector turn_apply(Turn turn, Vector v) {
  const Vector twice = vector_scaled(2, vector_cross(turn.v, v));
  return vector_plus(vector_plus(v, vector_scaled(turn.w, twice)), vector_cross(turn.v, twice));
}

/* A pose is an angle-axis and a translation t, and its camera stands at -R^T t. */
static inline Vector pose_centre(const double pose[6]) {
  const Turn to_world = turn_inverse(turn_of(vector_load(pose)));
  return vector_scaled(-1, turn_apply(to_world, vector_load(pose + 3)));
}

static inline void pose_move_to(double pose[6], Vector centre) {
  vector_store(vector_scaled(-1, turn_apply(turn_of(vector_load(pose)), centre)), pose + 3);
}

static inline void pose_from_stance(double pose[6], Stance stance) {
  vector_store(turn_angle_axis(turn_inverse(stance.turn)), pose);
  pose_move_to(pose, stance.centre);
}
