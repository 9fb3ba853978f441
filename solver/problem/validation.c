#include "problem/validation.h"

#include "problem/problem.h"
#include "support/error.h"

#include <inttypes.h>
#include <math.h>

enum { MAX_STRIDE = 1024 };

static sheaf_status check_count(int64_t count, int64_t limit, const char *name,
                                sheaf_error *error) {
  if (count >= 0 && count <= limit) return SHEAF_OK;
  return fail(error, SHEAF_BAD_INPUT, "%s is %" PRId64 ", but must lie between 0 and %" PRId64,
              name, count, limit);
}

static sheaf_status check_present(const void *array, int64_t count, const char *name,
                                  sheaf_error *error) {
  if (array || count == 0) return SHEAF_OK;
  return fail(error, SHEAF_BAD_INPUT, "the array '%s' is NULL, but its count is %" PRId64, name,
              count);
}

static sheaf_status check_finite(const double *values, int64_t count, int width, const char *item,
                                 sheaf_error *error) {
  const int64_t total = values ? count * width : 0;
  int64_t first = total;
#pragma omp parallel for reduction(min : first) if (total > PARALLEL_ITEMS)
  for (int64_t i = 0; i < total; i++)
    if (!isfinite(values[i]) && i < first) first = i;
  if (first == total) return SHEAF_OK;
  return fail(error, SHEAF_BAD_INPUT, "%s %" PRId64 " has a value that is not finite (%g)", item,
              first / width, values[first]);
}

static sheaf_status check_indices(const int32_t *indices, int64_t count, const char *item,
                                  int64_t limit, const char *target, sheaf_error *error) {
  int64_t first = count;
#pragma omp parallel for reduction(min : first) if (count > PARALLEL_ITEMS)
  for (int64_t i = 0; i < count; i++)
    if ((indices[i] < 0 || indices[i] >= limit) && i < first) first = i;
  if (first == count) return SHEAF_OK;
  return fail(error, SHEAF_BAD_INPUT,
              "%s %" PRId64 " names %s %d, but there are %" PRId64 " %ss, counted from 0", item,
              first, target, indices[first], limit, target);
}

static sheaf_status check_camera(const sheaf_arrays *arrays, int64_t camera, sheaf_error *error) {
  const int32_t model = arrays->camera_models ? arrays->camera_models[camera] : SHEAF_CAMERA_BAL;
  const int32_t size = sheaf_camera_model_size(model);
  if (size == 0)
    return fail(error, SHEAF_BAD_INPUT, "camera %" PRId64 " has the unknown model %d", camera,
                model);
  if (size > arrays->intrinsics_stride)
    return fail(error, SHEAF_BAD_INPUT,
                "camera %" PRId64 " (%s) has %d intrinsics, but intrinsics_stride is %" PRId64,
                camera, sheaf_camera_model_name(model), size, arrays->intrinsics_stride);
  const double *values = arrays->intrinsics + camera * arrays->intrinsics_stride;
  for (int i = 0; i < size; i++)
    if (!isfinite(values[i]))
      return fail(error, SHEAF_BAD_INPUT, "camera %" PRId64 " has a value that is not finite (%g)",
                  camera, values[i]);
  return SHEAF_OK;
}

sheaf_status validate_parameters(const sheaf_arrays *arrays, sheaf_error *error) {
  TRY(check_finite(arrays->poses, arrays->pose_count, 6, "pose", error));
  for (int64_t camera = 0; arrays->intrinsics && camera < arrays->camera_count; camera++)
    TRY(check_camera(arrays, camera, error));
  return check_finite(arrays->points, arrays->point_count, 3, "point", error);
}

static sheaf_status check_counts(const sheaf_arrays *arrays, sheaf_error *error) {
  TRY(check_count(arrays->pose_count, PROBLEM_MAX_PARTS, "pose_count", error));
  TRY(check_count(arrays->camera_count, PROBLEM_MAX_PARTS, "camera_count", error));
  TRY(check_count(arrays->point_count, PROBLEM_MAX_PARTS, "point_count", error));
  TRY(check_count(arrays->observation_count, PROBLEM_MAX_OBSERVATIONS, "observation_count", error));
  TRY(check_count(arrays->intrinsics_stride, MAX_STRIDE, "intrinsics_stride", error));
  if (arrays->pose_cameras || arrays->camera_count >= arrays->pose_count) return SHEAF_OK;
  return fail(error, SHEAF_BAD_INPUT,
              "without pose_cameras each of the %" PRId64 " poses needs a camera of its own, but "
              "camera_count is %" PRId64,
              arrays->pose_count, arrays->camera_count);
}

static sheaf_status check_observations(const sheaf_arrays *arrays, sheaf_error *error) {
  const int64_t count = arrays->observation_count;
  TRY(check_present(arrays->observation_poses, count, "observation_poses", error));
  TRY(check_present(arrays->observation_points, count, "observation_points", error));
  TRY(check_present(arrays->pixels, count, "pixels", error));
  TRY(check_indices(arrays->observation_poses, count, "observation", arrays->pose_count, "pose",
                    error));
  TRY(check_indices(arrays->observation_points, count, "observation", arrays->point_count, "point",
                    error));
  return check_finite(arrays->pixels, count, 2, "observation", error);
}

sheaf_status validate_arrays(const sheaf_arrays *arrays, sheaf_error *error) {
  TRY(check_counts(arrays, error));
  TRY(check_present(arrays->poses, arrays->pose_count, "poses", error));
  TRY(check_present(arrays->intrinsics, arrays->camera_count, "intrinsics", error));
  TRY(check_present(arrays->points, arrays->point_count, "points", error));
  if (arrays->pose_cameras)
    TRY(check_indices(arrays->pose_cameras, arrays->pose_count, "pose", arrays->camera_count,
                      "camera", error));
  TRY(validate_parameters(arrays, error));
  return check_observations(arrays, error);
}
