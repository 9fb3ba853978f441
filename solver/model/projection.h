/* One observation in each lane, and its derivatives. Included once for each wide type Number, with
 * its Scalar and with TYPED(name) giving its names. */
#if GENERAL_LENS
#include "model/lens.h"
#endif

DEFINE_ROTATIONS(DEVICE, TYPED(rotate), TYPED(unrotate), Number)

typedef struct TYPED(Projection) {
  Number P[3];
  Number pixel[2];   /* without the narrow family's principal point */
  Number by_P[2][3]; /* weighted, as is by_k */
  Number inverse_depth;
#if GENERAL_LENS
  Number by_k[2][LENS_SIZE];
#else
  Number p[2], by_k[LENS_SIZE]; /* the derivative is by_k[j] p */
#endif
} TYPED(Projection);

/* `offset` is the point minus the view's centre. */
DEVICE TYPED(Projection) TYPED(project)(const Number *view, const Number offset[3], Number weight) {
  TYPED(Projection) out;
  TYPED(rotate)(view, offset, out.P);
  out.inverse_depth = TYPED(reciprocal)(out.P[2]);
  const Number p[2] = {out.P[0] * out.inverse_depth, out.P[1] * out.inverse_depth};
  const Number *k = view + AT_LENS;
#if GENERAL_LENS
  EACH_LANE (lane) {
    const Scalar own_p[2] = {LANE(p[0], lane), LANE(p[1], lane)};
    Scalar own_k[LENS_SIZE];
    UNROLLED (j, LENS_SIZE) own_k[j] = LANE(k[j], lane);
    TYPED(Lens) lens;
    TYPED(apply_lens)((int)LANE(k[LENS_SIZE], lane), own_k, own_p, &lens);
    UNROLLED (i, 2) {
      LANE(out.pixel[i], lane) = lens.pixel[i];
      UNROLLED (j, 2) LANE(out.by_P[i][j], lane) = lens.by_p[i][j];
      UNROLLED (j, LENS_SIZE) LANE(out.by_k[i][j], lane) = lens.by_k[i][j];
    }
  }
  UNROLLED (i, 2) {
    UNROLLED (j, 2) out.by_P[i][j] *= weight * out.inverse_depth;
    UNROLLED (j, LENS_SIZE) out.by_k[i][j] *= weight;
  }
#else
  const Number square = p[0] * p[0] + p[1] * p[1];
  const Number factor = 1 + square * (k[1] + square * k[2]);
  const Number scale = weight * k[0] * out.inverse_depth;
  const Number slope = 2 * scale * (k[1] + 2 * square * k[2]);
  UNROLLED (i, 2) {
    out.p[i] = p[i];
    out.pixel[i] = k[0] * factor * p[i];
    out.by_P[i][i] = scale * factor + slope * p[i] * p[i];
  }
  out.by_P[0][1] = out.by_P[1][0] = slope * p[0] * p[1];
  out.by_k[0] = weight * factor;
  out.by_k[1] = weight * k[0] * square;
  out.by_k[2] = out.by_k[1] * square;
#endif
  UNROLLED (i, 2) out.by_P[i][2] = -(out.by_P[i][0] * p[0] + out.by_P[i][1] * p[1]);
  return out;
}
