/* Lenses take p = P.xy / P.z, for a point P in the camera's frame, to a pixel.
 * Included once for each type Scalar, with TYPED(name) giving that type's names. */
#include "backend/declare.h"
#include "model/camera_table.h"

#include <math.h>

typedef struct TYPED(Lens) {
  Scalar pixel[2];
  Scalar by_p[2][2];
  Scalar by_k[2][MAX_INTRINSICS]; /* by the intrinsics; zero unless the model sets them */
} TYPED(Lens);

/* Sets the lens to the distortion `factor` p, where `slope` is the factor's derivative by |p|^2. */
PORTABLE void TYPED(distort_radially)(TYPED(Lens) * lens, const Scalar *p, Scalar factor,
                                      Scalar slope) {
  UNROLLED (i, 2) {
    lens->pixel[i] = factor * p[i];
    UNROLLED (j, 2) lens->by_p[i][j] = 2 * slope * p[i] * p[j] + (i == j ? factor : 0);
  }
}

/* The factor 1 + k1 |p|^2 + k2 |p|^4, whose first `terms` coefficients start at k[first]. */
PORTABLE void TYPED(distort_by_polynomial)(TYPED(Lens) * lens, const Scalar *k, const Scalar *p,
                                           int first, int terms) {
  const Scalar square = p[0] * p[0] + p[1] * p[1];
  const Scalar k1 = terms > 0 ? k[first] : 0;
  const Scalar k2 = terms > 1 ? k[first + 1] : 0;
  TYPED(distort_radially)(lens, p, 1 + square * (k1 + square * k2), k1 + 2 * square * k2);
  UNROLLED (i, 2) {
    if (terms > 0) lens->by_k[i][first] = square * p[i];
    if (terms > 1) lens->by_k[i][first + 1] = square * square * p[i];
  }
}

/* Scales a distortion by the `focals` focal lengths that k starts with, and adds the principal
 * point that follows them. */
PORTABLE void TYPED(focus)(TYPED(Lens) * lens, const Scalar *k, int focals, bool has_centre) {
  UNROLLED (i, 2) {
    const int own = focals > 1 ? i : 0;
    UNROLLED (j, 2) lens->by_p[i][j] *= k[own];
    UNROLLED (j, MAX_INTRINSICS) lens->by_k[i][j] *= k[own];
    lens->by_k[i][own] = lens->pixel[i];
    lens->pixel[i] *= k[own];
    if (!has_centre) continue;
    lens->by_k[i][focals + i] = 1;
    lens->pixel[i] += k[focals + i];
  }
}

#include "all_cameras.h"

PORTABLE void TYPED(apply_lens)(int model, const Scalar *k, const Scalar *p, TYPED(Lens) * lens) {
  UNROLLED (i, 2) {
    lens->pixel[i] = lens->by_p[i][0] = lens->by_p[i][1] = 0;
    UNROLLED (j, MAX_INTRINSICS) lens->by_k[i][j] = 0;
  }
  switch (model) {
#define CAMERA_MODEL(NAME, prefix, colmap_id, roles, radial)                                       \
  case SHEAF_CAMERA_##NAME:                                                                        \
    TYPED(prefix##_lens)(k, p, lens);                                                              \
    break;
#include "model/models.def"
#undef CAMERA_MODEL
  default: break;
  }
}
