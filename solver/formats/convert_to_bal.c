#include "formats/conversion.h"
#include "formats/draft.h"
#include "formats/orientation.h"
#include "model/camera_table.h"
#include "support/error.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

typedef struct RadialCamera {
  double intrinsics[3]; /* f, k1, k2 */
  double centre[2];
  const char *misfit; /* NULL, or what BAL's model lacks for it */
} RadialCamera;

bool has_only_bal_cameras(const sheaf_arrays *arrays) {
  for (int64_t i = 0; i < arrays->camera_count; i++)
    if (arrays->camera_models[i] != SHEAF_CAMERA_BAL) return false;
  return true;
}

/* The models whose distortion, if any, begins with BAL's polynomial in the radius. */
static bool is_radial(int32_t model) {
  return model == SHEAF_CAMERA_BAL || model == SHEAF_CAMERA_SIMPLE_PINHOLE ||
         model == SHEAF_CAMERA_PINHOLE || model == SHEAF_CAMERA_SIMPLE_RADIAL ||
         model == SHEAF_CAMERA_RADIAL || model == SHEAF_CAMERA_OPENCV;
}

static RadialCamera as_radial(const sheaf_arrays *arrays, int64_t pose) {
  const int32_t camera = arrays->pose_cameras[pose], model = arrays->camera_models[camera];
  const double *values = arrays->intrinsics + camera * arrays->intrinsics_stride;
  RadialCamera radial = {.intrinsics = {values[0]}};
  if (!is_radial(model)) return (RadialCamera){.misfit = "another kind of projection"};
  const char *roles = camera_model(model)->roles;
  for (int i = 0, centres = 0, terms = 0; roles[i]; i++) {
    if (roles[i] == 'f' && values[i] != values[0]) radial.misfit = "two different focal lengths";
    if (roles[i] == 'c') radial.centre[centres++ % 2] = values[i];
    if (roles[i] != 'd') continue;
    if (terms < 2)
      radial.intrinsics[++terms] = values[i];
    else if (values[i] != 0)
      radial.misfit = "tangential distortion";
  }
  return radial;
}

sheaf_status check_fits_bal(const sheaf_problem *problem, const char *path, sheaf_error *error) {
  const Buffer *cameras = &extras_of(problem)->cameras;
  for (int64_t pose = 0; pose < problem->arrays.pose_count; pose++) {
    const char *misfit = as_radial(&problem->arrays, pose).misfit;
    const int32_t camera = problem->pose_cameras[pose];
    if (misfit)
      return fail(error, SHEAF_UNSUPPORTED,
                  "%s: camera %" PRId64 " (%s) has %s, which would be lost: BAL and Bundler files "
                  "hold one focal length and two radial terms. Write a COLMAP model instead",
                  path, cameras->size ? ITEMS(*cameras, ColmapCamera)[camera].id : camera,
                  sheaf_camera_model_name(problem->camera_models[camera]), misfit);
  }
  return SHEAF_OK;
}

typedef struct View {
  RadialCamera camera;
  bool turned;
  int32_t features;
} View;

static void add_pose(Draft *draft, const sheaf_arrays *arrays, int32_t index, View *view) {
  const int32_t model = SHEAF_CAMERA_BAL;
  view->camera = as_radial(arrays, index);
  view->turned = arrays->camera_models[arrays->pose_cameras[index]] != model;
  double pose[6];
  memcpy(pose, arrays->poses + (int64_t)6 * index, sizeof pose);
  if (view->turned) turn_pose_over(arrays->poses + (int64_t)6 * index, pose);
  APPEND(draft->poses, pose);
  APPEND(draft->pose_cameras, index);
  APPEND(draft->camera_models, model);
  APPEND(draft->intrinsics, view->camera.intrinsics);
}

sheaf_status convert_to_bal(const sheaf_problem *problem, sheaf_problem **converted,
                            sheaf_error *error) {
  const sheaf_arrays *arrays = &problem->arrays;
  const Extras *extras = extras_of(problem);
  View *views = calloc(arrays->pose_count + 1, sizeof *views);
  if (!views) return fail_host_memory(error, arrays->pose_count * sizeof *views, "a conversion");
  Draft draft = {.intrinsics_stride = 3};
  for (int32_t i = 0; i < arrays->pose_count; i++) add_pose(&draft, arrays, i, &views[i]);
  put_bytes(&draft.points, arrays->points, arrays->point_count * sizeof(double[3]));
  put_bytes(&draft.extras.colours, extras->colours.bytes, extras->colours.size);
  for (int64_t i = 0; i < arrays->observation_count; i++) {
    View *view = &views[arrays->observation_poses[i]];
    const double *pixel = arrays->pixels + 2 * i, *centre = view->camera.centre;
    const double centred[2] = {pixel[0] - centre[0], centre[1] - pixel[1]};
    const int32_t key = extras->keys.size ? ITEMS(extras->keys, int32_t)[i] : view->features++;
    draft_add_observation(&draft, arrays->observation_poses[i], arrays->observation_points[i], key,
                          view->turned ? centred : pixel);
  }
  free(views);
  return draft_finish(&draft, SHEAF_OK, SHEAF_FORMAT_BAL, converted, error);
}
