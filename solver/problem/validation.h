/* Whether a caller's arrays make a problem. A message names the first fault. */
#pragma once

#include <sheaf/sheaf.h>

/* Below this many items, starting threads costs more than it saves. */
enum { PARALLEL_ITEMS = 1 << 18 };

sheaf_status validate_arrays(const sheaf_arrays *arrays, sheaf_error *error);

/* Only that the poses, intrinsics and points are finite. NULL groups are passed over. */
sheaf_status validate_parameters(const sheaf_arrays *arrays, sheaf_error *error);
