#include "formats/grouping.h"

#include "support/error.h"

#include <stdlib.h>

/* A counting sort. The counts begin two places on, so that filling leaves the starts behind. */
static sheaf_status group(const int32_t *owners, int64_t count, int64_t groups, Grouping *grouping,
                          sheaf_error *error) {
  int32_t *starts = grouping->starts = calloc(groups + 2 + count, sizeof *starts);
  if (!starts)
    return fail_host_memory(error, (groups + 2 + count) * sizeof *starts, "sorting observations");
  grouping->observations = starts + groups + 2;
  for (int64_t i = 0; i < count; i++) starts[owners[i] + 2]++;
  for (int64_t i = 0; i < groups; i++) starts[i + 2] += starts[i + 1];
  for (int32_t i = 0; i < count; i++) grouping->observations[starts[owners[i] + 1]++] = i;
  return SHEAF_OK;
}

sheaf_status group_by_point(const sheaf_arrays *arrays, Grouping *grouping, sheaf_error *error) {
  return group(arrays->observation_points, arrays->observation_count, arrays->point_count, grouping,
               error);
}

sheaf_status group_by_pose(const sheaf_arrays *arrays, Grouping *grouping, sheaf_error *error) {
  return group(arrays->observation_poses, arrays->observation_count, arrays->pose_count, grouping,
               error);
}

void grouping_free(Grouping *grouping) {
  free(grouping->starts);
  *grouping = (Grouping){0};
}
