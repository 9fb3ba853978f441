#include "datasets/scene.h"

#include "common/memory.h"

#include <stdlib.h>

Scene scene_allocate(int64_t cameras, int64_t points, int64_t observations) {
  return (Scene){.camera_count = cameras,
                 .point_count = points,
                 .observation_count = observations,
                 .poses = must_allocate(cameras, 6 * sizeof(double)),
                 .intrinsics = must_allocate(cameras, 3 * sizeof(double)),
                 .points = must_allocate(points, 3 * sizeof(double)),
                 .pixels = must_allocate(observations, 2 * sizeof(double)),
                 .observation_poses = must_allocate(observations, sizeof(int32_t)),
                 .observation_points = must_allocate(observations, sizeof(int32_t))};
}

bool scene_to_problem(Scene *scene, sheaf_problem **problem, sheaf_error *error) {
  const sheaf_arrays arrays = {.pose_count = scene->camera_count,
                               .camera_count = scene->camera_count,
                               .point_count = scene->point_count,
                               .observation_count = scene->observation_count,
                               .intrinsics_stride = 3,
                               .poses = scene->poses,
                               .intrinsics = scene->intrinsics,
                               .points = scene->points,
                               .observation_poses = scene->observation_poses,
                               .observation_points = scene->observation_points,
                               .pixels = scene->pixels};
  const bool made = sheaf_problem_create(&arrays, problem, error) == SHEAF_OK;
  free(scene->poses);
  free(scene->intrinsics);
  free(scene->points);
  free(scene->pixels);
  free(scene->observation_poses);
  free(scene->observation_points);
  return made;
}

/* A counting sort, filled from the back so that each end becomes a start. */
PointTracks point_tracks(const sheaf_arrays *arrays) {
  const PointTracks tracks = {must_allocate(arrays->point_count + 1, sizeof(int64_t)),
                              must_allocate(arrays->observation_count, sizeof(int32_t))};
  for (int64_t i = 0; i < arrays->observation_count; i++)
    tracks.starts[arrays->observation_points[i]]++;
  for (int64_t point = 0; point < arrays->point_count; point++)
    tracks.starts[point + 1] += tracks.starts[point];
  for (int64_t i = arrays->observation_count - 1; i >= 0; i--)
    tracks.members[--tracks.starts[arrays->observation_points[i]]] = (int32_t)i;
  return tracks;
}

void point_tracks_free(PointTracks *tracks) {
  free(tracks->starts);
  free(tracks->members);
}
