/* The arrays of a BAL problem while it is being made. */
#pragma once

#include <sheaf/sheaf.h>

typedef struct Scene {
  int64_t camera_count, point_count, observation_count;
  double *poses, *intrinsics, *points, *pixels;
  int32_t *observation_poses, *observation_points;
} Scene;

Scene scene_allocate(int64_t cameras, int64_t points, int64_t observations);
/* Frees the scene, whatever the outcome. */
bool scene_to_problem(Scene *scene, sheaf_problem **problem, sheaf_error *error);

/* Each point's observations in their own order: members[starts[p]] to members[starts[p + 1] - 1].
 */
typedef struct PointTracks {
  int64_t *starts;
  int32_t *members;
} PointTracks;

PointTracks point_tracks(const sheaf_arrays *arrays);
void point_tracks_free(PointTracks *tracks);
