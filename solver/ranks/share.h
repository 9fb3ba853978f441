/* One rank's part of a problem: all cameras, and a range of the points with their observations. */
#pragma once

#include "problem/problem.h"

typedef struct Share {
  sheaf_problem *whole;
  sheaf_problem part;    /* its parameters are those of the whole */
  int64_t *first_points; /* by rank, and one more */
  bool has_copies;       /* of the observations' poses and pixels */
} Share;

/* Free the share even if this fails. */
sheaf_status share_create(Share *share, sheaf_problem *whole, int32_t rank, int32_t count,
                          sheaf_error *error);
void share_free(Share *share);
