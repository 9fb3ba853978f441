#pragma once

#include <jansson.h>
#include <stdint.h>

enum { NO_DEVICE = -1 };

/* The run log's `environment`: this build, this machine and, unless NO_DEVICE, one GPU. */
json_t *environment_record(int32_t device);

/* The most memory that this process has had resident. */
uint64_t peak_host_bytes(void);
