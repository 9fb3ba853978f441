/* The text format of Bundle Adjustment in the Large: three counts, `camera point x y` for each
 * observation, nine numbers a camera and three a point. */
#pragma once

#include "formats/window.h"

/* Free the problem after a failure too. */
sheaf_status bal_read(Window *window, sheaf_problem **problem);

/* Every camera must have BAL's model. */
sheaf_status bal_write(const sheaf_arrays *arrays, const char *path, sheaf_error *error);
