/* The order in which poses become views. Points are sorted by it too, so it decides how well
 * every pass uses the caches. */
#pragma once

#include "backend/declare.h"

enum { FEWEST_REORDERED_POSES = 256 };

/* Lists the poses so that most neighbours stand near each other. That is the caller's own order if
 * it does so already, as a video's does. The list is the back end's, on the host. */
C_LINKAGE int32_t *order_poses(Backend *backend, const sheaf_arrays *arrays);
