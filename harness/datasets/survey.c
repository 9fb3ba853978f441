#include "datasets/survey.h"

#include "common/memory.h"
#include "common/select.h"
#include "datasets/scene.h"
#include "runlog/plain_camera.h"

#include <math.h>
#include <stdlib.h>

static void survey_lengths(const PointTracks *tracks, int64_t points, Survey *survey) {
  if (!points) return;
  double *lengths = must_allocate(points, sizeof *lengths);
  for (int64_t i = 0; i < points; i++) {
    const int64_t length = tracks->starts[i + 1] - tracks->starts[i];
    int index = 0;
    while (length > track_class_limit(index)) index++;
    survey->tracks[index]++;
    lengths[i] = (double)length;
  }
  survey->shortest_track = (int64_t)value_at_rank(lengths, points, 0);
  survey->median_track = (int64_t)value_at_rank(lengths, points, points / 2);
  survey->longest_track = (int64_t)value_at_rank(lengths, points, points - 1);
  free(lengths);
}

/* Union-find with path halving. */
static int32_t find_root(int32_t *parents, int32_t pose) {
  while (parents[pose] != pose) pose = parents[pose] = parents[parents[pose]];
  return pose;
}

static void survey_graph(const sheaf_arrays *arrays, const PointTracks *tracks, Survey *survey) {
  int32_t *parents = must_allocate(arrays->pose_count, sizeof *parents);
  int64_t *last_seen = must_allocate(arrays->pose_count, sizeof *last_seen);
  for (int32_t pose = 0; pose < arrays->pose_count; pose++)
    parents[pose] = pose, last_seen[pose] = -1;
  for (int64_t point = 0; point < arrays->point_count; point++) {
    int32_t root = -1;
    for (int64_t k = tracks->starts[point]; k < tracks->starts[point + 1]; k++) {
      const int32_t pose = arrays->observation_poses[tracks->members[k]];
      survey->repeated += last_seen[pose] == point;
      last_seen[pose] = point;
      if (root < 0) root = find_root(parents, pose);
      parents[find_root(parents, pose)] = root;
    }
  }
  for (int32_t pose = 0; pose < arrays->pose_count; pose++) {
    survey->blind_cameras += last_seen[pose] < 0;
    survey->components += last_seen[pose] >= 0 && parents[pose] == pose;
  }
  free(last_seen);
  free(parents);
}

static void survey_depths(const sheaf_arrays *arrays, Survey *survey) {
  PlainPose *poses = plain_poses(arrays);
  int64_t behind = 0, not_finite = 0;
  double nearest = INFINITY;
#pragma omp parallel for reduction(+ : behind, not_finite) reduction(min : nearest)
  for (int64_t i = 0; i < arrays->observation_count; i++) {
    const PlainSighting seen = plain_sighting(arrays, poses, i);
    behind += seen.depth < 0;
    not_finite +=
        !isfinite(seen.residual[0] * seen.residual[0] + seen.residual[1] * seen.residual[1]);
    nearest = fmin(nearest, fabs(seen.depth));
  }
  survey->behind = behind;
  survey->not_finite = not_finite;
  survey->nearest_depth = nearest;
  free(poses);
}

Survey survey_problem(const sheaf_arrays *arrays) {
  Survey survey = {0};
  PointTracks tracks = point_tracks(arrays);
  survey_lengths(&tracks, arrays->point_count, &survey);
  survey_graph(arrays, &tracks, &survey);
  survey_depths(arrays, &survey);
  point_tracks_free(&tracks);
  return survey;
}
