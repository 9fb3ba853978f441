/* A point cloud for viewers: the points in their colours, then the cameras' centres in green. */
#pragma once

#include <sheaf/sheaf.h>

sheaf_status ply_write(const sheaf_problem *problem, const char *path, sheaf_error *error);
