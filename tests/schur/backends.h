/* A bare back end of the kind that use_backend took. */
#pragma once

#include "backend/backend.h"
#include "support/scenes.h"
#include "support/testing.h"

#include <string.h>

static inline void open_backend(Backend *backend, int threads) {
  sheaf_options *options = make_options("%s", "");
  const bool is_cuda = !strcmp(sheaf_options_get(options, "backend"), "cuda");
  sheaf_options_free(options);
  backend_open(backend, is_cuda ? 0 : -1, VARIANT_FP64, threads);
}

static inline void close_backend(Backend *backend) {
  backend_finish(backend);
  backend_close(backend);
  if (backend_failed(backend)) fail_msg("%s", backend->failure.message);
}

/* A copy on the host, which the back end frees. */
static inline void *on_host(Backend *backend, const void *memory, int64_t count, size_t size) {
  void *copy = backend_host(backend, count, size);
  backend_download(backend, copy, memory, count * size);
  if (backend_failed(backend)) fail_msg("%s", backend->failure.message);
  return copy;
}
