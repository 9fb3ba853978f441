/* Bundler's .out files of version 0.3. The camera is BAL's, with its rotation as a matrix. */
#pragma once

#include "formats/window.h"

#define BUNDLER_MARK "# Bundle file"

/* The window stands at the mark. Free the problem after a failure too. */
sheaf_status bundler_read(Window *window, sheaf_problem **problem);

/* Every camera must have BAL's model, and every observation a key. */
sheaf_status bundler_write(const sheaf_problem *problem, const char *path, sheaf_error *error);
