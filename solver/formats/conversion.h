/* The same scene in another format's conventions. Residuals keep their length, to rounding. */
#pragma once

#include <sheaf/sheaf.h>

bool has_only_bal_cameras(const sheaf_arrays *arrays);

/* Refuses a camera that BAL's model cannot imitate exactly. `path` is for the message. */
sheaf_status check_fits_bal(const sheaf_problem *problem, const char *path, sheaf_error *error);

/* Each pose gets a BAL camera of its own, and each observation a key. The problem must fit. Free
 * the result after a failure too. */
sheaf_status convert_to_bal(const sheaf_problem *problem, sheaf_problem **converted,
                            sheaf_error *error);

/* Makes up the ids, names and image sizes that a COLMAP model needs. Free the result after a
 * failure too. */
sheaf_status convert_to_colmap(const sheaf_problem *problem, sheaf_problem **converted,
                               sheaf_error *error);
