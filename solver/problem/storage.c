#include "problem/storage.h"

#include "support/error.h"

#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

enum { HUGE_PAGE_BYTES = 2 << 20 };

/* Filling a large array is bound by page faults. The hint covers whole pages at both ends, so that
 * the mapping stays in one piece and realloc can move it without a copy. */
static void ask_for_huge_pages(void *array, size_t bytes) {
  if (bytes < (size_t)2 * HUGE_PAGE_BYTES) return;
  const size_t offset = (uintptr_t)array % (size_t)sysconf(_SC_PAGESIZE);
  (void)madvise((char *)array - offset, bytes + offset, MADV_HUGEPAGE);
}

/* Returns the old array after a failure. */
static void *resized(void *array, int64_t old_count, int64_t count, size_t item_bytes, bool *ok) {
  if (!*ok || (array && count == old_count)) return array;
  const size_t bytes = (size_t)count * item_bytes;
  void *moved = realloc(array, bytes ? bytes : 1);
  *ok = moved != NULL;
  if (!moved) return array;
  ask_for_huge_pages(moved, bytes);
  return moved;
}

static size_t bytes_needed(ProblemSize size, size_t camera_bytes) {
  return size.poses * (6 * sizeof(double) + sizeof(int32_t)) +
         size.cameras * (camera_bytes + sizeof(int32_t)) + size.points * 3 * sizeof(double) +
         size.observations * 2 * (sizeof(double) + sizeof(int32_t));
}

sheaf_status problem_resize(sheaf_problem *problem, ProblemSize size, sheaf_error *error) {
  sheaf_arrays *arrays = &problem->arrays;
  const size_t camera_bytes = (size_t)arrays->intrinsics_stride * sizeof(double);
  bool ok = true;
#define RESIZE(name, old_count, count, item_bytes)                                                 \
  arrays->name = problem->name = resized(problem->name, arrays->old_count, count, item_bytes, &ok)
  RESIZE(poses, pose_count, size.poses, 6 * sizeof(double));
  RESIZE(pose_cameras, pose_count, size.poses, sizeof(int32_t));
  RESIZE(camera_models, camera_count, size.cameras, sizeof(int32_t));
  RESIZE(intrinsics, camera_count, size.cameras, camera_bytes);
  RESIZE(points, point_count, size.points, 3 * sizeof(double));
  RESIZE(observation_poses, observation_count, size.observations, sizeof(int32_t));
  RESIZE(observation_points, observation_count, size.observations, sizeof(int32_t));
  RESIZE(pixels, observation_count, size.observations, 2 * sizeof(double));
#undef RESIZE
  if (!ok) return fail_host_memory(error, bytes_needed(size, camera_bytes), "the problem");
  arrays->pose_count = size.poses;
  arrays->camera_count = size.cameras;
  arrays->point_count = size.points;
  arrays->observation_count = size.observations;
  return SHEAF_OK;
}

sheaf_status problem_new(int64_t intrinsics_stride, sheaf_format format, sheaf_problem **problem,
                         sheaf_error *error) {
  *problem = calloc(1, sizeof **problem);
  if (!*problem) return fail_host_memory(error, sizeof **problem, "the problem");
  (*problem)->arrays.intrinsics_stride = intrinsics_stride;
  (*problem)->format = format;
  return SHEAF_OK;
}

void problem_use_bal_cameras(sheaf_problem *problem) {
  for (int32_t i = 0; i < problem->arrays.pose_count; i++) {
    problem->pose_cameras[i] = i;
    problem->camera_models[i] = SHEAF_CAMERA_BAL;
  }
}

void sheaf_problem_free(sheaf_problem *problem) {
  if (!problem) return;
  if (problem->free_extras) problem->free_extras(problem->extras);
  for (int part = SHEAF_POSE; part <= SHEAF_POINT; part++) free(problem->constant[part]);
  free(problem->poses);
  free(problem->pose_cameras);
  free(problem->camera_models);
  free(problem->intrinsics);
  free(problem->points);
  free(problem->observation_poses);
  free(problem->observation_points);
  free(problem->pixels);
  free(problem);
}
