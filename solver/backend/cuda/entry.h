/* What C code calls of CUDA. A build without it has absent.c in its place. */
#pragma once

#include "backend/backend.h"

#ifdef __cplusplus
extern "C" {
#endif

/* The devices that this build has code for; where there are none, `why` says so. */
int cuda_device_count(const char **why);
sheaf_status cuda_describe(int device, sheaf_device_info *info, sheaf_error *error);
void cuda_open(Backend *backend);
/* Loads the kernels of the back end's variant, which CUDA would else do at their first launch. */
void cuda_load_kernels(Backend *backend);

/* NVTX ranges. */
void range_push(const char *name);
void range_pop(void);

#ifdef __cplusplus
}
#endif
