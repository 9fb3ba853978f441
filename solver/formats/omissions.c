/* What each format cannot hold of a problem. */
#include "formats/colmap/colmap.h"
#include "formats/conversion.h"
#include "formats/extras.h"

static bool has_unregistered(const sheaf_arrays *arrays) {
  bool found = false;
  for (int64_t i = 0; i < arrays->pose_count; i++) found = found || is_unregistered(arrays, i);
  return found;
}

/* Counts with a bit set on the stack, a range of cameras at a time, so that it cannot fail. */
static int64_t count_used_cameras(const sheaf_arrays *arrays) {
  enum { RANGE = 1 << 17 };
  int64_t used = 0;
  for (int64_t first = 0; first < arrays->camera_count; first += RANGE) {
    uint8_t seen[RANGE / 8] = {0};
    for (int64_t pose = 0; pose < arrays->pose_count; pose++) {
      const int64_t i = arrays->pose_cameras[pose] - first;
      if (i < 0 || i >= RANGE) continue;
      used += !(seen[i / 8] >> i % 8 & 1);
      seen[i / 8] |= (uint8_t)(1 << i % 8);
    }
  }
  return used;
}

const char *sheaf_problem_omission(const sheaf_problem *problem, sheaf_format format,
                                   size_t index) {
  const sheaf_arrays *arrays = &problem->arrays;
  const Extras *extras = extras_of(problem);
  const bool ply = format == SHEAF_FORMAT_PLY, bal = format == SHEAF_FORMAT_BAL;
  const bool bal_cameras = bal || format == SHEAF_FORMAT_BUNDLER;
  const bool leaves_colmap = is_colmap(problem->format) && (bal_cameras || ply);
  const bool leaves_bundler = problem->format == SHEAF_FORMAT_BUNDLER && (bal || is_colmap(format));
  const int64_t used_cameras = count_used_cameras(arrays);
  const struct {
    bool lost;
    const char *what;
  } things[] = {
      {ply, "the observations, the intrinsics and the cameras' rotations"},
      {leaves_colmap, "the ids of cameras, images and points, and the images' names and sizes"},
      {leaves_colmap && COUNT(extras->features, Feature) > arrays->observation_count,
       "the 2D points that have no 3D point"},
      {leaves_colmap && extras->has_rigs, "the rigs and frames"},
      {bal && extras->colours.size, "the points' colours"},
      {leaves_bundler && extras->keys.size, "the observations' key indices"},
      {bal_cameras && !has_only_bal_cameras(arrays),
       "the camera models and principal points: pixels count from the principal point, and each "
       "camera has a focal length and two radial terms"},
      {bal_cameras && used_cameras < arrays->pose_count,
       "the sharing of intrinsics: each image gets its own"},
      {bal_cameras && used_cameras < arrays->camera_count, "the cameras that no image uses"},
      {(ply || is_colmap(format)) && has_unregistered(arrays), "the unregistered cameras"},
  };
  for (size_t i = 0; i < sizeof things / sizeof *things; i++)
    if (things[i].lost && index-- == 0) return things[i].what;
  return NULL;
}
