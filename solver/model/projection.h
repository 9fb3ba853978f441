/* One observation in each lane, and its derivatives. Included once for each wide type Number, with
 * its Scalar, its `rotate`, and with TYPED(name) giving its names. */
#if GENERAL_LENS
#include "model/distortion.h"
#endif

/* Derivatives are weighted. */
typedef struct TYPED(Projection) {
  Number P[3];
  Number pixel[2]; /* from the principal point */
  Number by_P[2][3];
  Number inverse_depth;
#if GENERAL_LENS
  Number by_first_focal[2], by_second_focal; /* the second moves only y */
  Number gain[2], by_k[2][COEFFICIENTS];     /* the derivative is gain[i] by_k[i][j] */
  Number weight;                             /* by the principal point */
#else
  Number p[2], by_k[LENS_SIZE]; /* the derivative is by_k[j] p */
#endif
} TYPED(Projection);

#if GENERAL_LENS
DEVICE void TYPED(keep_lanes)(Mask mask, TYPED(Distorted) own, TYPED(Distorted) * all) {
  UNROLLED (i, 2) {
    all->value[i] = TYPED(choose)(mask, own.value[i], all->value[i]);
    UNROLLED (j, 2) all->by_p[i][j] = TYPED(choose)(mask, own.by_p[i][j], all->by_p[i][j]);
    UNROLLED (j, COEFFICIENTS)
      all->by_k[i][j] = TYPED(choose)(mask, own.by_k[i][j], all->by_k[i][j]);
  }
}

/* Each lane by its own distortion. The first one that any lane has fills them all. */
DEVICE TYPED(Distorted) TYPED(distort)(Indices distortion, const Number *k, const Number p[2]) {
  TYPED(Distorted) out;
  bool is_filled = false;
#define DISTORTION(name)                                                                           \
  if (is_needed(distortion == (int)DISTORTION_##name) ||                                           \
      (DISTORTION_##name == DISTORTION_COUNT - 1 && !is_filled)) {                                 \
    const TYPED(Distorted) own = TYPED(name)(k, p);                                                \
    if (is_filled)                                                                                 \
      TYPED(keep_lanes)(distortion == (int)DISTORTION_##name, own, &out);                          \
    else                                                                                           \
      out = own;                                                                                   \
    is_filled = true;                                                                              \
  }
#include "distortions.def"
#undef DISTORTION
  return out;
}

DEVICE void TYPED(apply_lens)(const Number *view, int distortion, const Number p[2], Number weight,
                              TYPED(Projection) * out) {
  const Number *k = view + AT_LENS;
  const Indices kind = TYPED(whole)(view[AT_KIND]);
  const Mask has_two_focals = (kind & 1) == 1;
  const Number focal[2] = {k[0], TYPED(choose)(has_two_focals, k[1], k[0])};
  const TYPED(Distorted) distorted = TYPED(distort)(
      distortion == MIXED_DISTORTIONS ? kind >> 1 : splat_index(distortion), k + GENERAL_FOCALS, p);
  UNROLLED (i, 2) {
    out->pixel[i] = focal[i] * distorted.value[i];
    out->gain[i] = weight * focal[i];
    UNROLLED (j, 2) out->by_P[i][j] = out->gain[i] * out->inverse_depth * distorted.by_p[i][j];
    UNROLLED (j, COEFFICIENTS) out->by_k[i][j] = distorted.by_k[i][j];
  }
  out->by_first_focal[0] = weight * distorted.value[0];
  out->by_second_focal = weight * distorted.value[1];
  out->by_first_focal[1] = TYPED(choose)(has_two_focals, TYPED(splat)(0), out->by_second_focal);
  out->weight = weight;
}
#else
DEVICE void TYPED(apply_lens)(const Number *view, int distortion, const Number p[2], Number weight,
                              TYPED(Projection) * out) {
  (void)distortion;
  const Number *k = view + AT_LENS;
  const Number square = p[0] * p[0] + p[1] * p[1];
  const Number factor = 1 + square * (k[1] + square * k[2]);
  const Number scale = weight * k[0] * out->inverse_depth;
  const Number slope = 2 * scale * (k[1] + 2 * square * k[2]);
  UNROLLED (i, 2) {
    out->p[i] = p[i];
    out->pixel[i] = k[0] * factor * p[i];
    out->by_P[i][i] = scale * factor + slope * p[i] * p[i];
  }
  out->by_P[0][1] = out->by_P[1][0] = slope * p[0] * p[1];
  out->by_k[0] = weight * factor;
  out->by_k[1] = weight * k[0] * square;
  out->by_k[2] = out->by_k[1] * square;
}
#endif

/* `offset` is the point minus the view's centre. `distortion` is that of all lanes, or mixed. */
DEVICE TYPED(Projection)
    TYPED(project)(const Number *view, int distortion, const Number offset[3], Number weight) {
  TYPED(Projection) out;
  TYPED(rotate)(view, offset, out.P);
  out.inverse_depth = TYPED(reciprocal)(out.P[2]);
  const Number p[2] = {out.P[0] * out.inverse_depth, out.P[1] * out.inverse_depth};
  TYPED(apply_lens)(view, distortion, p, weight, &out);
  UNROLLED (i, 2) out.by_P[i][2] = -(out.by_P[i][0] * p[0] + out.by_P[i][1] * p[1]);
  return out;
}
