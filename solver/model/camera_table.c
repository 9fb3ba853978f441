#include "model/camera_table.h"

static const CameraModel MODELS[] = {
#define CAMERA_MODEL(NAME, prefix, colmap_id, roles, radial)                                       \
  [SHEAF_CAMERA_##NAME] = {#NAME, colmap_id, sizeof(roles) - 1, roles, radial},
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
