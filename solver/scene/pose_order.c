#include "scene/pose_order.h"

#include "formats/orientation.h"
#include "model/rotation.h"
#include "model/view.h"

#include <math.h>

typedef struct Station {
  double centre[3];
  int32_t pose;
} Station;

static Station station_of(const sheaf_arrays *arrays, int64_t pose) {
  double frame[FRAME_SIZE];
  frame_of_pose(arrays->poses + POSE_SIZE * pose, frame);
  Station station = {.pose = (int32_t)pose};
  for (int axis = 0; axis < 3; axis++) /* an unobserved pose may overflow */
    station.centre[axis] = fabs(frame[AT_CENTRE + axis]) < 1e100 ? frame[AT_CENTRE + axis] : 0;
  return station;
}

static double distance(Station one, Station other) {
  double offset[3];
  for (int axis = 0; axis < 3; axis++) offset[axis] = one.centre[axis] - other.centre[axis];
  return length_of(offset);
}

/* Whether most poses are far nearer to the next than to the one half the list away. */
static bool follows_a_path(const sheaf_arrays *arrays) {
  enum { SAMPLES = 31, FAR = 8 };
  const int64_t count = arrays->pose_count;
  int votes = 0;
  for (int i = 0; i < SAMPLES; i++) {
    const int64_t pose = i * (count - 1) / SAMPLES;
    const Station own = station_of(arrays, pose);
    votes += FAR * distance(own, station_of(arrays, pose + 1)) <=
             distance(own, station_of(arrays, (pose + count / 2) % count));
  }
  return 2 * votes > SAMPLES;
}

/* Parts them at their mean, along the axis of most variance. Returns how many lie below it. */
static int64_t part_stations(Station *stations, int64_t count) {
  double sums[3] = {0};
  double squares[3] = {0};
  for (int64_t i = 1; i < count; i++)
    UNROLLED (axis, 3) {
      const double offset = stations[i].centre[axis] - stations[0].centre[axis];
      sums[axis] += offset;
      squares[axis] += offset * offset;
    }
  int widest = 0;
  for (int axis = 0; axis < 3; axis++) {
    squares[axis] -= sums[axis] * sums[axis] / (double)count;
    if (squares[axis] > squares[widest]) widest = axis;
  }
  const double mean = stations[0].centre[widest] + sums[widest] / (double)count;
  int64_t below = 0;
  for (int64_t i = 0; i < count; i++) {
    const Station station = stations[i];
    stations[i] = stations[below];
    stations[below] = station;
    below += station.centre[widest] < mean;
  }
  return below;
}

/* Into the order of a k-d tree's leaves.
 * NOLINTNEXTLINE(misc-no-recursion): no deeper than `levels` */
static void arrange_stations(Station *stations, int64_t count, int levels) {
  if (count <= 2 || !levels) return;
  const int64_t below = part_stations(stations, count);
  if (below == 0 || below == count) return;
  arrange_stations(stations, below, levels - 1);
  arrange_stations(stations + below, count - below, levels - 1);
}

int32_t *order_poses(Backend *backend, const sheaf_arrays *arrays) {
  enum { MOST_LEVELS = 64 };
  const int64_t count = arrays->pose_count;
  int32_t *order = backend_host(backend, count, sizeof *order);
  if (!order) return NULL;
  for (int32_t pose = 0; pose < count; pose++) order[pose] = pose;
  if (count < FEWEST_REORDERED_POSES || follows_a_path(arrays)) return order;
  Station *stations = backend_host(backend, count, sizeof *stations);
  if (!stations) return NULL;
  for (int64_t pose = 0; pose < count; pose++) stations[pose] = station_of(arrays, pose);
  arrange_stations(stations, count, MOST_LEVELS);
  for (int64_t i = 0; i < count; i++) order[i] = stations[i].pose;
  backend_release(backend, stations);
  return order;
}
