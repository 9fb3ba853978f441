/* Where a camera model's intrinsics lie in a view's lens. */
#pragma once

#include "model/view.h"

/* How many of the intrinsics before `end` have that role. */
static inline int count_role(const CameraModel *model, char role, int end) {
  int count = 0;
  for (int i = 0; i < end; i++) count += model->roles[i] == role;
  return count;
}

/* Whether the narrow family has this model, if its principal point is held. */
static inline bool model_is_narrow(const CameraModel *model) {
  return model->distortion == DISTORTION_brown_conrady &&
         count_role(model, 'f', model->size) == 1 &&
         count_role(model, 'd', model->size) < NARROW_LENS;
}

static inline int lens_place(const CameraModel *model, int intrinsic, bool is_narrow) {
  const char role = model->roles[intrinsic];
  const int before = count_role(model, role, intrinsic);
  if (role == 'd') return (is_narrow ? 1 : GENERAL_FOCALS) + before;
  if (role == 'c') return (is_narrow ? NARROW_LENS : GENERAL_PRINCIPAL) + before;
  return before;
}

/* A lens keeps the model's sign in its focal length. */
static inline double lens_sign(const CameraModel *model, int intrinsic) {
  return model->roles[intrinsic] == 'f' ? model->sign : 1;
}

/* Leaves the places that the model does not have as they are. */
static inline void place_intrinsics(const CameraModel *model, const double *intrinsics,
                                    bool is_narrow, double *lens) {
  for (int i = 0; i < model->size; i++)
    lens[lens_place(model, i, is_narrow)] = lens_sign(model, i) * intrinsics[i];
}

static inline int lens_kind(const CameraModel *model) {
  return 2 * model->distortion + count_role(model, 'f', model->size) - 1;
}
