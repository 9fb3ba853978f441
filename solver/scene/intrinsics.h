/* Where a camera model's intrinsics lie in a view. */
#pragma once

#include "model/view.h"
#include "options/settings.h"

/* The place of that intrinsic after AT_LENS. In the narrow family it is f, k1, k2, cx, cy. */
static inline int lens_place(const CameraModel *model, int intrinsic, bool is_narrow) {
  if (!is_narrow) return intrinsic;
  const char role = model->roles[intrinsic];
  int place = role == 'f' ? 0 : role == 'd' ? 1 : NARROW_LENS;
  for (int i = 0; i < intrinsic; i++) place += model->roles[i] == role;
  return place;
}

/* The narrow family keeps the model's sign in its focal length. */
static inline double lens_sign(const CameraModel *model, int intrinsic, bool is_narrow) {
  return is_narrow && model->roles[intrinsic] == 'f' ? model->radial : 1;
}

static inline bool role_is_held(char role, int constant) {
  const int group = role == 'f'   ? CONSTANT_FOCAL
                    : role == 'c' ? CONSTANT_PRINCIPAL_POINT
                                  : CONSTANT_DISTORTION;
  return constant & (CONSTANT_INTRINSICS | group);
}
