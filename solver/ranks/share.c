#include "ranks/share.h"

#include "support/error.h"

#include <stdlib.h>
#include <string.h>

/* A point takes about the memory and the time of this many observations. */
enum { POINT_WEIGHT = 2 };

/* Ranges keep the locality of the caller's order. A point goes where the middle of its weight is.
 */
static sheaf_status cut_ranges(const sheaf_arrays *arrays, int32_t count, int64_t *first_points,
                               sheaf_error *error) {
  const int64_t points = arrays->point_count;
  int32_t *tracks = calloc(points + 1, sizeof *tracks);
  if (!tracks) return fail_host_memory(error, points * sizeof *tracks, "sharing out the points");
  for (int64_t i = 0; i < arrays->observation_count; i++) tracks[arrays->observation_points[i]]++;
  const int64_t total = arrays->observation_count + POINT_WEIGHT * points;
  int64_t point = 0, before = 0;
  for (int32_t rank = 0; rank <= count; rank++) {
    while (point < points && (2 * before + tracks[point] + POINT_WEIGHT) * count < 2 * total * rank)
      before += tracks[point++] + POINT_WEIGHT;
    first_points[rank] = point;
  }
  free(tracks);
  return SHEAF_OK;
}

static bool is_within(int64_t point, int64_t first, int64_t end) {
  return first <= point && point < end;
}

/* Where the observations are sorted by point, as most files have them, only indices are copied. */
static sheaf_status take_observations(Share *share, int64_t first, int64_t end,
                                      sheaf_error *error) {
  const sheaf_problem *whole = share->whole;
  sheaf_problem *part = &share->part;
  int64_t count = 0, from = 0, to = 0;
  for (int64_t i = 0; i < whole->arrays.observation_count; i++) {
    if (!is_within(whole->observation_points[i], first, end)) continue;
    if (!count++) from = i;
    to = i + 1;
  }
  share->has_copies = to - from != count;
  part->observation_points = calloc(count + 1, sizeof(int32_t));
  part->observation_poses =
      share->has_copies ? calloc(count + 1, sizeof(int32_t)) : whole->observation_poses + from;
  part->pixels =
      share->has_copies ? calloc(count + 1, sizeof(double[2])) : whole->pixels + 2 * from;
  if (!part->observation_points || !part->observation_poses || !part->pixels)
    return fail_host_memory(error, count * (share->has_copies ? 24 : 4), "a rank's observations");

  for (int64_t i = from, own = 0; i < to; i++) {
    if (!is_within(whole->observation_points[i], first, end)) continue;
    part->observation_points[own] = (int32_t)(whole->observation_points[i] - first);
    if (share->has_copies) {
      part->observation_poses[own] = whole->observation_poses[i];
      memcpy(part->pixels + 2 * own, whole->pixels + 2 * i, sizeof(double[2]));
    }
    own++;
  }
  part->arrays.observation_count = count;
  part->arrays.observation_points = part->observation_points;
  part->arrays.observation_poses = part->observation_poses;
  part->arrays.pixels = part->pixels;
  return SHEAF_OK;
}

sheaf_status share_create(Share *share, sheaf_problem *whole, int32_t rank, int32_t count,
                          sheaf_error *error) {
  *share = (Share){.whole = whole, .first_points = calloc(count + 1L, sizeof(int64_t))};
  if (!share->first_points) return fail_host_memory(error, count * sizeof(int64_t), "the ranks");
  TRY(cut_ranges(&whole->arrays, count, share->first_points, error));
  const int64_t first = share->first_points[rank], end = share->first_points[rank + 1];
  sheaf_problem *part = &share->part;
  *part = *whole;
  part->arrays.point_count = end - first;
  part->arrays.points = part->points = whole->points + 3 * first;
  if (whole->constant[SHEAF_POINT]) part->constant[SHEAF_POINT] += first;
  return take_observations(share, first, end, error);
}

void share_free(Share *share) {
  free(share->first_points);
  free(share->part.observation_points);
  if (!share->has_copies) return;
  free(share->part.observation_poses);
  free(share->part.pixels);
}
