#include "backend/devices.h"

#include "algebra/start.h"
#include "backend/cuda/entry.h"
#include "options/options.h"
#include "support/error.h"

#include <math.h>

int32_t sheaf_device_count(void) {
  const char *why = NULL;
  return cuda_device_count(&why);
}

sheaf_status sheaf_device_describe(int32_t device, sheaf_device_info *info, sheaf_error *error) {
  return cuda_describe(device, info, error);
}

sheaf_status choose_device(const Settings *settings, int *device, sheaf_error *error) {
  *device = NO_DEVICE;
  if (settings->backend == BACKEND_CPU) return SHEAF_OK;
  const char *why = NULL;
  const int count = cuda_device_count(&why);
  if (!count && settings->backend == BACKEND_AUTO) return SHEAF_OK;
  if (!count) return fail(error, SHEAF_UNSUPPORTED, "backend cuda cannot be used: %s", why);
  if (settings->device >= count)
    return fail(error, SHEAF_UNSUPPORTED, "there is no device %d; the last is %d", settings->device,
                count - 1);
  *device = settings->device;
  return SHEAF_OK;
}

static Settings settings_of(const sheaf_options *options) {
  if (options) return options->settings;
  sheaf_options defaults;
  options_reset(&defaults);
  return defaults.settings;
}

/* CUB's kernels are loaded by using them, on more pairs than one block takes. */
static void load_primitives(Backend *backend) {
  enum { COUNT = 1 << 15 };
  for (int count = 2; count <= COUNT; count *= COUNT / 2) {
    void *keys = backend_zeros(backend, count + 1, sizeof(uint32_t));
    uint32_t *values = backend_zeros(backend, count, sizeof(uint32_t));
    backend_scan(backend, keys, count, sizeof(uint32_t));
    backend_sort(backend, &keys, &values, count, 32);
  }
}

static void start_libraries(Backend *backend, const Settings *settings) {
  start_device_algebra(backend, settings);
  if (settings->jacobian == JACOBIAN_CSR) cuda_start_library(backend, LIBRARY_CUSPARSE);
}

sheaf_status sheaf_device_start(const sheaf_options *options, sheaf_error *error) {
  const Settings settings = settings_of(options);
  int device = NO_DEVICE;
  TRY(choose_device(&settings, &device, error));
  start_host_algebra(&settings, device != NO_DEVICE);
  if (device == NO_DEVICE) return SHEAF_OK;
  Backend backend;
  backend_open(&backend, device, 0, settings.num_threads);
  for (backend.variant = 0; backend.variant < VARIANT_COUNT; backend.variant++)
    cuda_load_kernels(&backend);
  load_primitives(&backend);
  start_libraries(&backend, &settings);
  backend_close(&backend);
  return backend_status(&backend, error);
}

sheaf_status sheaf_device_bandwidth(const sheaf_options *options, double *bytes_per_second,
                                    sheaf_error *error) {
  enum { BYTES = 1 << 29, COPIES = 5 };
  const Settings settings = settings_of(options);
  int device = NO_DEVICE;
  TRY(choose_device(&settings, &device, error));
  Backend backend;
  backend_open(&backend, device, 0, settings.num_threads);
  const void *from = backend_zeros(&backend, BYTES, 1);
  void *to = backend_zeros(&backend, BYTES, 1);
  double least = INFINITY;
  for (int copy = 0; copy < COPIES; copy++) {
    const int64_t before = backend_mark(&backend);
    backend_copy(&backend, to, from, BYTES);
    backend_wait(&backend, backend_mark(&backend));
    least = fmin(least, backend_seconds(&backend, before, before + 1));
  }
  *bytes_per_second = backend_failed(&backend) ? 0 : 2.0 * BYTES / least;
  backend_close(&backend);
  return backend_status(&backend, error);
}
