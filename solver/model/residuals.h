/* Residuals on the host, one at a time. */
#pragma once

#include <sheaf/sheaf.h>

void observation_residual(const sheaf_arrays *arrays, int64_t observation, double residual[2]);
