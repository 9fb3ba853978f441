/* A distortion moves p = P.xy / P.z, for a point P in the camera's frame, by the coefficients k.
 * Included once for each type Number, with its Scalar and with TYPED(name) giving its names. */
#include "backend/declare.h"
#include "model/camera_table.h"

typedef struct TYPED(Distorted) {
  Number value[2];
  Number by_p[2][2];
  Number by_k[2][COEFFICIENTS];
} TYPED(Distorted);

/* `factor` p, where `slope` is the factor's derivative by |p|^2. The caller sets by_k. */
DEVICE TYPED(Distorted) TYPED(distort_radially)(const Number p[2], Number factor, Number slope) {
  TYPED(Distorted) out;
  UNROLLED (i, 2) {
    out.value[i] = factor * p[i];
    out.by_p[i][i] = 2 * slope * p[i] * p[i] + factor;
  }
  out.by_p[0][1] = out.by_p[1][0] = 2 * slope * p[0] * p[1];
  return out;
}

#include "distortion_sources.h"
