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

typedef enum CudaLibrary {
  LIBRARY_CUBLAS,
  LIBRARY_CUSPARSE,
  LIBRARY_CUSOLVER,
  LIBRARY_NCCL,
  LIBRARY_COUNT
} CudaLibrary;
/* Loads it and makes its handle, which its first call would else do. */
void cuda_start_library(Backend *backend, CudaLibrary library);
/* NULL, with a failure recorded, if the library or the symbol is missing. */
void *cuda_library_symbol(Backend *backend, CudaLibrary library, const char *name);

/* NVTX ranges. */
void range_push(const char *name);
void range_pop(void);

#ifdef __cplusplus
}
#endif
