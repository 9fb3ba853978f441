/* A child that leaves no process behind, whether it ends, runs out of time or loses us. */
#pragma once

#include "common/process.h"

/* As run_child. `devices`, unless NULL, becomes the child's $CUDA_VISIBLE_DEVICES. A program that
 * cannot be started is SHEAF_UNSUPPORTED. */
bool run_guarded(const ChildRequest *request, const char *devices, ChildResult *result,
                 sheaf_error *error);
