#include "model/camera_table.h"

#define ROW(name, distortion, colmap_id, roles, sign)                                              \
  { name, colmap_id, sizeof(roles) - 1, roles, distortion, sign }

static const CameraModel MODELS[] = {
#define CAMERA_MODEL(NAME, distortion, colmap_id, roles, sign)                                     \
  [SHEAF_CAMERA_##NAME] = ROW(#NAME, DISTORTION_##distortion, colmap_id, roles, sign),
#include "model/models.def"
#undef CAMERA_MODEL
};

const CameraModel *camera_model(int32_t model) {
  return model >= 0 && (size_t)model < sizeof MODELS / sizeof *MODELS ? &MODELS[model] : NULL;
}

const char *sheaf_camera_model_name(int32_t model) {
  const CameraModel *found = camera_model(model);
  return found ? found->name : NULL;
}

int32_t sheaf_camera_model_size(int32_t model) {
  const CameraModel *found = camera_model(model);
  return found ? found->size : 0;
}
