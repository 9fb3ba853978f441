/* Observations gathered by their point or their pose, each group in the problem's order. */
#pragma once

#include <sheaf/sheaf.h>

typedef struct Grouping {
  int32_t *starts;       /* of each group in `observations`, and the end of the last */
  int32_t *observations; /* indices into the problem's */
} Grouping;

/* Free the grouping after a failure too. */
sheaf_status group_by_point(const sheaf_arrays *arrays, Grouping *grouping, sheaf_error *error);
sheaf_status group_by_pose(const sheaf_arrays *arrays, Grouping *grouping, sheaf_error *error);
void grouping_free(Grouping *grouping);
