/* What the host needs to know of each camera model. */
#pragma once

#include <sheaf/sheaf.h>

/* Two focal lengths, the principal point and the distortion's coefficients. */
enum { COEFFICIENTS = 4, MAX_INTRINSICS = 4 + COEFFICIENTS };

enum {
#define DISTORTION(name) DISTORTION_##name,
#include "distortions.def"
#undef DISTORTION
  DISTORTION_COUNT,
  MIXED_DISTORTIONS = DISTORTION_COUNT
};

typedef struct CameraModel {
  const char *name;
  int32_t colmap_id; /* -1 for none */
  int32_t size;
  const char *roles; /* see models.def */
  int distortion, sign;
} CameraModel;

/* NULL for a number that is no model; the models count up from 0. */
const CameraModel *camera_model(int32_t model);
