/* Parameters from the problem to the back end, and back. The candidate's points are the staging
 * area on the way in, and the normal equations on the way out. Evaluate again after either. */
#include "formats/orientation.h"
#include "model/intrinsics.h"
#include "model/rotation.h"
#include "scene/exchange_kernels.h"
#include "scene/scene.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static bool is_narrow(const Scene *scene) { return !(scene->backend->variant & VARIANT_GENERAL); }

static int at_lens(const Scene *scene) {
  return is_narrow(scene) ? NARROW_AT_LENS : GENERAL_AT_LENS;
}

static void import_view(const Scene *scene, int64_t view, double *state) {
  const sheaf_problem *problem = scene->problem;
  const int64_t pose = scene->view_poses[view];
  const int64_t camera = problem->pose_cameras[pose];
  const CameraModel *model = camera_model(problem->camera_models[camera]);
  const double *intrinsics = problem->intrinsics + camera * problem->arrays.intrinsics_stride;
  frame_of_pose(problem->poses + POSE_SIZE * pose, state);
  place_intrinsics(model, intrinsics, is_narrow(scene), state + at_lens(scene));
  if (!is_narrow(scene)) state[AT_KIND] = lens_kind(model);
}

static int by_value(const void *left, const void *right) {
  return (*(const double *)left > *(const double *)right) -
         (*(const double *)left < *(const double *)right);
}

/* The median centre of some of the views. */
static void choose_origin(Scene *scene) {
  enum { SAMPLES = 63 };
  for (int axis = 0; axis < 3 && scene->blocks.views; axis++) {
    double values[SAMPLES];
    for (int i = 0; i < SAMPLES; i++) {
      const int64_t view = i * scene->blocks.views / SAMPLES;
      const double value = scene->imported_views[view * view_state_size(scene) + AT_CENTRE + axis];
      values[i] = isnan(value) ? 0 : value; /* of an unobserved view that overflows */
    }
    qsort(values, SAMPLES, sizeof *values, by_value);
    scene->at.origin[axis] = values[SAMPLES / 2];
  }
}

void scene_convert_views(const Scene *scene) {
  for (int64_t view = 0; view < scene->blocks.views; view++)
    import_view(scene, view, scene->imported_views + view * view_state_size(scene));
}

void scene_send_views(Scene *scene) {
  Backend *backend = scene->backend;
  if (backend_failed(backend)) return;
  const int64_t views = scene->blocks.views;
  if (!(backend->variant & VARIANT_FP64)) choose_origin(scene);
  backend_upload(backend, scene->current.views, scene->imported_views,
                 views * view_state_size(scene) * sizeof(double));
  if (scene->current.poses) {
    double *poses = scene->exported_views;
    for (int64_t view = 0; view < views; view++)
      memcpy(poses + POSE_SIZE * view,
             scene->problem->poses + POSE_SIZE * (int64_t)scene->view_poses[view],
             sizeof(double[POSE_SIZE]));
    backend_upload(backend, scene->current.poses, poses, views * sizeof(double[POSE_SIZE]));
  }
}

/* No step writes the unobserved points, so both sets of parameters get them. */
void scene_take_points(Scene *scene) {
  const Layout *layout = &scene->layout;
  import_points(scene->backend, layout->all_points,
                &(PointExchange){*layout, scene->candidate.points, scene->current.points});
  if (layout->points < layout->all_points)
    backend_copy(scene->backend, scene->candidate.points, scene->current.points,
                 layout->all_points * sizeof(double[3]));
}

void scene_import(Scene *scene) {
  scene_convert_views(scene);
  scene_send_views(scene);
  backend_upload(scene->backend, scene->candidate.points, scene->problem->points,
                 scene->layout.all_points * sizeof(double[3]));
  scene_take_points(scene);
}

/* An unobserved view may be so far out that its frame is no number. */
static bool frame_has_moved(const double *state, const double *imported) {
  for (int i = 0; i < FRAME_SIZE; i++)
    if (islessgreater(state[i], imported[i])) return true;
  return false;
}

static void export_view(const Scene *scene, int64_t view) {
  sheaf_problem *problem = scene->problem;
  const double *state = scene->exported_views + view * view_state_size(scene);
  const int64_t pose = scene->view_poses[view];
  if (!scene->current.poses &&
      frame_has_moved(state, scene->imported_views + view * view_state_size(scene))) {
    double *to = problem->poses + POSE_SIZE * pose;
    const double back[3] = {-state[AT_CENTRE], -state[AT_CENTRE + 1], -state[AT_CENTRE + 2]};
    double rotation[4];
    angle_axis_from_quaternion(state, to);
    quaternion_of(to, rotation);
    rotate_vector(rotation, back, to + 3);
  }
  const int64_t camera = problem->pose_cameras[pose];
  const CameraModel *model = camera_model(problem->camera_models[camera]);
  for (int i = 0; i < model->size; i++)
    problem->intrinsics[camera * problem->arrays.intrinsics_stride + i] =
        lens_sign(model, i) * state[at_lens(scene) + lens_place(model, i, is_narrow(scene))];
}

void scene_export(Scene *scene) {
  Backend *backend = scene->backend;
  sheaf_problem *problem = scene->problem;
  const int64_t views = scene->layout.views;
  const PointExchange exchange = {scene->layout, scene->at.normals, scene->current.points};
  export_points(backend, scene->layout.all_points, &exchange);
  backend_download(backend, scene->exported_views, scene->current.views,
                   views * view_state_size(scene) * sizeof(double));
  if (backend_failed(backend)) return;
  backend->operations->download(backend, problem->points, exchange.in_problem_order,
                                scene->layout.all_points * sizeof(double[3]));
  problem->revision++;
  if (backend_failed(backend)) return;
  for (int64_t view = 0; view < views; view++) export_view(scene, view);
  if (!scene->current.poses) return;
  backend_download(backend, scene->exported_views, scene->current.poses,
                   views * sizeof(double[POSE_SIZE]));
  for (int64_t view = 0; view < views && !backend_failed(backend); view++)
    memcpy(problem->poses + POSE_SIZE * (int64_t)scene->view_poses[view],
           scene->exported_views + POSE_SIZE * view, sizeof(double[POSE_SIZE]));
}
