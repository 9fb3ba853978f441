/* Which device the options choose. */
#pragma once

#include "options/settings.h"

enum { NO_DEVICE = -1 };

/* NO_DEVICE means the CPU. */
sheaf_status choose_device(const Settings *settings, int *device, sheaf_error *error);
