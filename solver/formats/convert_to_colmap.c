/* Ids are the problem's indices plus one, also where an unregistered camera is left out. */
#include "formats/conversion.h"
#include "formats/draft.h"
#include "formats/grouping.h"
#include "formats/orientation.h"
#include "model/camera_table.h"
#include "support/error.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const double MAX_HALF_SIZE = 1e6; /* pixels; a wild observation must not set the size */

typedef struct Sensing {
  double centre[2], half_size[2];
  bool turned, registered, unregistered;
  int32_t index; /* in the converted problem */
} Sensing;

static bool is_left_out(const sheaf_arrays *arrays, const Grouping *seen, int64_t pose) {
  return seen->starts[pose] == seen->starts[pose + 1] && is_unregistered(arrays, pose);
}

/* The image is the smallest about the principal point that holds every observation. */
static void measure_cameras(const sheaf_arrays *arrays, const Grouping *seen, Sensing *cameras) {
  for (int64_t i = 0; i < arrays->camera_count; i++) {
    const char *roles = camera_model(arrays->camera_models[i])->roles, *centre = strchr(roles, 'c');
    cameras[i] =
        (Sensing){.half_size = {1, 1}, .turned = arrays->camera_models[i] == SHEAF_CAMERA_BAL};
    if (centre)
      memcpy(cameras[i].centre,
             arrays->intrinsics + i * arrays->intrinsics_stride + (centre - roles),
             sizeof cameras[i].centre);
  }
  for (int64_t i = 0; i < arrays->pose_count; i++) {
    Sensing *camera = &cameras[arrays->pose_cameras[i]];
    *(is_left_out(arrays, seen, i) ? &camera->unregistered : &camera->registered) = true;
  }
  for (int64_t i = 0; i < 2 * arrays->observation_count; i++) {
    Sensing *camera = &cameras[arrays->pose_cameras[arrays->observation_poses[i / 2]]];
    const double reach = fmin(ceil(fabs(arrays->pixels[i] - camera->centre[i % 2])), MAX_HALF_SIZE);
    camera->half_size[i % 2] = fmax(camera->half_size[i % 2], reach);
  }
}

static void add_camera(Draft *draft, const sheaf_arrays *arrays, int64_t index, Sensing *sensing) {
  const double *given = arrays->intrinsics + index * arrays->intrinsics_stride;
  int32_t model = arrays->camera_models[index];
  double intrinsics[MAX_INTRINSICS] = {0};
  memcpy(intrinsics, given, camera_model(model)->size * sizeof *given);
  if (sensing->turned) {
    model = SHEAF_CAMERA_RADIAL;
    memcpy(sensing->centre, sensing->half_size, sizeof sensing->centre);
    const double radial[] = {given[0], sensing->centre[0], sensing->centre[1], given[1], given[2]};
    memcpy(intrinsics, radial, sizeof radial);
  }
  int64_t size[2];
  for (int i = 0; i < 2; i++) {
    const double centre = fmin(fmax(ceil(sensing->centre[i]), 0), MAX_HALF_SIZE);
    size[i] = (int64_t)(centre + fmax(centre, sensing->half_size[i]));
  }
  const ColmapCamera camera = {index + 1, size[0], size[1]};
  sensing->index = (int32_t)COUNT(draft->camera_models, int32_t);
  APPEND(draft->camera_models, model);
  APPEND(draft->intrinsics, intrinsics);
  APPEND(draft->extras.cameras, camera);
}

static void add_image(Draft *draft, const sheaf_arrays *arrays, const Grouping *seen, int64_t index,
                      const Sensing *camera) {
  Extras *extras = &draft->extras;
  const int32_t *observations = seen->observations + seen->starts[index];
  const ColmapImage image = {index + 1, extras->names.size, COUNT(extras->features, Feature),
                             seen->starts[index + 1] - seen->starts[index]};
  for (int64_t key = 0; key < image.feature_count; key++) {
    const int64_t observation = observations[key], point = arrays->observation_points[observation];
    const double *pixel = arrays->pixels + 2 * observation;
    Feature feature = {{pixel[0], pixel[1]}, point + 1};
    if (camera->turned)
      feature = (Feature){{camera->centre[0] + pixel[0], camera->centre[1] - pixel[1]}, point + 1};
    APPEND(extras->features, feature);
    draft_add_observation(draft, COUNT(extras->images, ColmapImage), point, key, feature.pixel);
  }
  char name[32];
  put_bytes(&extras->names, name, snprintf(name, sizeof name, "image%06" PRId64, index) + 1);
  double pose[6];
  memcpy(pose, arrays->poses + 6 * index, sizeof pose);
  if (camera->turned) turn_pose_over(arrays->poses + 6 * index, pose);
  APPEND(draft->poses, pose);
  APPEND(draft->pose_cameras, camera->index);
  APPEND(extras->images, image);
}

static sheaf_status fill_draft(Draft *draft, const sheaf_problem *problem, const Grouping *seen,
                               sheaf_error *error) {
  const sheaf_arrays *arrays = &problem->arrays;
  Sensing *cameras = calloc(arrays->camera_count + 1, sizeof *cameras);
  if (!cameras)
    return fail_host_memory(error, arrays->camera_count * sizeof *cameras, "a conversion");
  measure_cameras(arrays, seen, cameras);
  for (int64_t i = 0; i < arrays->camera_count; i++)
    if (cameras[i].registered || !cameras[i].unregistered)
      add_camera(draft, arrays, i, &cameras[i]);
  for (int64_t i = 0; i < arrays->pose_count; i++)
    if (!is_left_out(arrays, seen, i))
      add_image(draft, arrays, seen, i, &cameras[arrays->pose_cameras[i]]);
  free(cameras);
  put_bytes(&draft->points, arrays->points, arrays->point_count * sizeof(double[3]));
  const Buffer *colours = &extras_of(problem)->colours;
  put_bytes(&draft->extras.colours, colours->bytes, colours->size);
  for (int64_t id = 1; id <= arrays->point_count; id++) APPEND(draft->extras.point_ids, id);
  return SHEAF_OK;
}

sheaf_status convert_to_colmap(const sheaf_problem *problem, sheaf_problem **converted,
                               sheaf_error *error) {
  Draft draft = {.intrinsics_stride = MAX_INTRINSICS};
  Grouping seen = {0};
  sheaf_status status = group_by_pose(&problem->arrays, &seen, error);
  if (status == SHEAF_OK) status = fill_draft(&draft, problem, &seen, error);
  grouping_free(&seen);
  return draft_finish(&draft, status, SHEAF_FORMAT_COLMAP_BINARY, converted, error);
}
