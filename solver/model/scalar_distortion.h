/* The distortions for the host: in plain doubles. */
#pragma once

#include <math.h>

#define Scalar double
#define Number double
#define TYPED(name) name

static inline double reciprocal(double value) { return 1 / value; }
static inline double reciprocal_root(double value) { return 1 / sqrt(value); }
static inline double arc_tangent(double value) { return atan(value); }

#include "model/distortion.h"

static inline Distorted distort(int distortion, const double *k, const double p[2]) {
#define DISTORTION(name)                                                                           \
  if (distortion == DISTORTION_##name) return name(k, p);
#include "distortions.def"
#undef DISTORTION
  return (Distorted){.value = {NAN, NAN}};
}
