/* Which GPUs there are, and the ranges that profilers show. */
#include "backend/cuda/entry.h"
#include "support/error.h"

#include <cstdio>
#include <cuda_runtime.h>
#include <nvtx3/nvToolsExt.h>

int cuda_device_count(const char **why) {
  int count = 0;
  const cudaError_t status = cudaGetDeviceCount(&count);
  *why = status == cudaSuccess ? "no GPU was found" : cudaGetErrorString(status);
  (void)cudaGetLastError();
  return status == cudaSuccess ? count : 0;
}

sheaf_status cuda_describe(int device, sheaf_device_info *info, sheaf_error *error) {
  *info = {};
  cudaDeviceProp properties;
  cudaError_t status = cudaGetDeviceProperties(&properties, device);
  if (!status) status = cudaDeviceGetPCIBusId(info->pci_bus_id, sizeof info->pci_bus_id, device);
  if (!status) status = cudaDriverGetVersion(&info->driver_version);
  if (!status) status = cudaRuntimeGetVersion(&info->runtime_version);
  if (status) {
    (void)cudaGetLastError();
    return fail(error, SHEAF_UNSUPPORTED, "CUDA device %d: %s", device, cudaGetErrorString(status));
  }
  snprintf(info->name, sizeof info->name, "%s", properties.name);
  info->compute_capability = 10 * properties.major + properties.minor;
  info->multiprocessors = properties.multiProcessorCount;
  info->memory_bytes = properties.totalGlobalMem;
  return SHEAF_OK;
}

void range_push(const char *name) { nvtxRangePushA(name); }

void range_pop(void) { nvtxRangePop(); }
