/* Loading, ahead of a solve, the libraries of algebra that its settings call for. A library that
 * is missing on the host is left for the solve to report. */
#pragma once

#include "backend/backend.h"
#include "options/settings.h"

void start_host_algebra(const Settings *settings, bool has_device);
void start_device_algebra(Backend *backend, const Settings *settings);
