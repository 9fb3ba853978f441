/* What the host needs to know of each camera model. */
#pragma once

#include <sheaf/sheaf.h>

enum { MAX_INTRINSICS = 8 };

typedef struct CameraModel {
  const char *name;
  int32_t colmap_id; /* -1 for none */
  int32_t size;
  const char *roles; /* see models.def */
  int radial;
} CameraModel;

/* NULL for a number that is no model; the models count up from 0. */
const CameraModel *camera_model(int32_t model);
