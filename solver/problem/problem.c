#include "model/camera_table.h"
#include "problem/storage.h"
#include "problem/validation.h"
#include "support/error.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static void copy_array(void *to, const void *from, int64_t count, size_t item_bytes) {
  enum { PIECE_BYTES = 2 << 20 };
  const size_t bytes = !from || from == to ? 0 : (size_t)count * item_bytes;
#pragma omp parallel for if (bytes > PIECE_BYTES)
  for (size_t start = 0; start < bytes; start += PIECE_BYTES)
    memcpy((char *)to + start, (const char *)from + start,
           bytes - start < PIECE_BYTES ? bytes - start : PIECE_BYTES);
}

/* What lies between a model's last intrinsic and the stride is never read, and comes out as 0. */
static void copy_parameters(sheaf_problem *problem, const sheaf_arrays *from) {
  copy_array(problem->poses, from->poses, from->pose_count, 6 * sizeof(double));
  copy_array(problem->points, from->points, from->point_count, 3 * sizeof(double));
  const int64_t stride = from->intrinsics_stride;
  for (int64_t camera = 0; from->intrinsics && camera < from->camera_count; camera++) {
    const int32_t size = sheaf_camera_model_size(problem->camera_models[camera]);
    for (int64_t i = 0; i < stride; i++)
      problem->intrinsics[camera * stride + i] =
          i < size ? from->intrinsics[camera * stride + i] : 0;
  }
}

static void copy_structure(sheaf_problem *problem, const sheaf_arrays *from) {
  for (int32_t i = 0; i < from->pose_count; i++)
    problem->pose_cameras[i] = from->pose_cameras ? from->pose_cameras[i] : i;
  for (int32_t i = 0; i < from->camera_count; i++)
    problem->camera_models[i] = from->camera_models ? from->camera_models[i] : SHEAF_CAMERA_BAL;
  const int64_t count = from->observation_count;
  copy_array(problem->observation_poses, from->observation_poses, count, sizeof(int32_t));
  copy_array(problem->observation_points, from->observation_points, count, sizeof(int32_t));
  copy_array(problem->pixels, from->pixels, count, 2 * sizeof(double));
}

sheaf_status sheaf_problem_create(const sheaf_arrays *arrays, sheaf_problem **problem,
                                  sheaf_error *error) {
  if (problem) *problem = NULL;
  if (!arrays || !problem)
    return fail(error, SHEAF_BAD_INPUT, "sheaf_problem_create was given a NULL argument");
  TRY(validate_arrays(arrays, error));
  sheaf_problem *made;
  TRY(problem_new(arrays->intrinsics_stride, SHEAF_FORMAT_AUTO, &made, error));
  const ProblemSize size = {arrays->pose_count, arrays->camera_count, arrays->point_count,
                            arrays->observation_count};
  const sheaf_status status = problem_resize(made, size, error);
  if (status != SHEAF_OK) {
    sheaf_problem_free(made);
    return status;
  }
  copy_structure(made, arrays);
  copy_parameters(made, arrays);
  *problem = made;
  return SHEAF_OK;
}

const sheaf_arrays *sheaf_problem_arrays(const sheaf_problem *problem) { return &problem->arrays; }

sheaf_format sheaf_problem_format(const sheaf_problem *problem) { return problem->format; }

sheaf_status sheaf_problem_set_parameters(sheaf_problem *problem, const double *poses,
                                          const double *intrinsics, const double *points,
                                          sheaf_error *error) {
  if (!problem) return fail(error, SHEAF_BAD_INPUT, "the problem is NULL");
  sheaf_arrays given = problem->arrays;
  given.poses = poses;
  given.intrinsics = intrinsics;
  given.points = points;
  TRY(validate_parameters(&given, error));
  copy_parameters(problem, &given);
  problem->revision++;
  return SHEAF_OK;
}

sheaf_status sheaf_problem_set_constant(sheaf_problem *problem, sheaf_part part, int64_t index,
                                        bool constant, sheaf_error *error) {
  if (!problem) return fail(error, SHEAF_BAD_INPUT, "the problem is NULL");
  if ((unsigned)part > SHEAF_POINT)
    return fail(error, SHEAF_BAD_INPUT, "part %d is not a pose, a camera or a point", (int)part);
  const char *const names[] = {"pose", "camera", "point"};
  const int64_t counts[] = {problem->arrays.pose_count, problem->arrays.camera_count,
                            problem->arrays.point_count};
  if (index < 0 || index >= counts[part])
    return fail(error, SHEAF_BAD_INPUT,
                "there is no %s %" PRId64 ": the problem has %" PRId64 ", counted from 0",
                names[part], index, counts[part]);
  if (!problem->constant[part] && !constant) return SHEAF_OK;
  if (!problem->constant[part]) problem->constant[part] = calloc(counts[part], sizeof(bool));
  if (!problem->constant[part])
    return fail_host_memory(error, counts[part] * sizeof(bool), "the constant parameters");
  problem->constant[part][index] = constant;
  return SHEAF_OK;
}

bool problem_has_principal_points(const sheaf_problem *problem) {
  for (int64_t camera = 0; camera < problem->arrays.camera_count; camera++)
    if (!repeats_model(problem, camera) &&
        strchr(camera_model(problem->camera_models[camera])->roles, 'c'))
      return true;
  return false;
}
