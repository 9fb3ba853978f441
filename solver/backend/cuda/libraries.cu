#include "backend/cuda/libraries.cuh"

#include <cstdio>
#include <cublas_v2.h>
#include <cusolverDn.h>
#include <cusparse.h>
#include <dlfcn.h>
#include <mutex>

#define VERSIONED(stem, major) stem ".so." SYMBOL_NAME(major)

namespace {

const struct {
  const char *name, *file;
  int allocation_failure; /* its status for that */
} LIBRARIES[LIBRARY_COUNT] = {
    {"cuBLAS", VERSIONED("libcublas", CUBLAS_VER_MAJOR), CUBLAS_STATUS_ALLOC_FAILED},
    {"cuSPARSE", VERSIONED("libcusparse", CUSPARSE_VER_MAJOR), CUSPARSE_STATUS_ALLOC_FAILED},
    {"cuSOLVER", VERSIONED("libcusolver", CUSOLVER_VER_MAJOR), CUSOLVER_STATUS_ALLOC_FAILED},
    {"NCCL", "libnccl.so.2", -1},
};

/* From the loader's path, or else from the toolkit of the build. Libraries stay loaded. */
void *load(Backend *backend, CudaLibrary library) {
  static std::mutex mutex;
  static void *loaded[LIBRARY_COUNT];
  const std::lock_guard<std::mutex> lock(mutex);
  const char *file = LIBRARIES[library].file;
  if (!loaded[library]) loaded[library] = dlopen(file, RTLD_LAZY);
  if (loaded[library]) return loaded[library];
  char why[256];
  char path[sizeof SHEAF_TOOLKIT_LIBRARIES + 32];
  snprintf(why, sizeof why, "%s", dlerror());
  snprintf(path, sizeof path, "%s/%s", SHEAF_TOOLKIT_LIBRARIES, file);
  loaded[library] = dlopen(path, RTLD_LAZY);
  if (!loaded[library])
    backend_fail(backend, SHEAF_UNSUPPORTED, "these options need %s, which cannot be loaded: %s",
                 LIBRARIES[library].name, why);
  return loaded[library];
}

#define DEFINE_HANDLE(library, prefix, Create, SetStream, Destroy)                                 \
  void destroy_##prefix(Backend *backend, void *handle) {                                          \
    LIBRARY_CALL(backend, library, Destroy, static_cast<prefix##Handle_t>(handle));                \
  }                                                                                                \
  void *handle_of_##prefix(Backend *backend) {                                                     \
    auto handle = static_cast<prefix##Handle_t>(backend_find(backend, destroy_##prefix));          \
    if (handle || !LIBRARY_CALL(backend, library, Create, &handle)) return handle;                 \
    LIBRARY_CALL(backend, library, SetStream, handle, stream_of(backend));                         \
    backend_defer(backend, destroy_##prefix, handle);                                              \
    return handle;                                                                                 \
  }
DEFINE_HANDLE(LIBRARY_CUBLAS, cublas, cublasCreate, cublasSetStream, cublasDestroy)
DEFINE_HANDLE(LIBRARY_CUSPARSE, cusparse, cusparseCreate, cusparseSetStream, cusparseDestroy)
DEFINE_HANDLE(LIBRARY_CUSOLVER, cusolverDn, cusolverDnCreate, cusolverDnSetStream,
              cusolverDnDestroy)

} // namespace

void *cuda_library_symbol(Backend *backend, CudaLibrary library, const char *name) {
  void *loaded = load(backend, library);
  void *symbol = loaded ? dlsym(loaded, name) : nullptr;
  if (!symbol)
    backend_fail(backend, SHEAF_UNSUPPORTED, "%s is too old: it has no %s", LIBRARIES[library].file,
                 name);
  return symbol;
}

void *cuda_library_handle(Backend *backend, CudaLibrary library) {
  if (backend_failed(backend)) return nullptr;
  void *handle = library == LIBRARY_CUBLAS     ? handle_of_cublas(backend)
                 : library == LIBRARY_CUSPARSE ? handle_of_cusparse(backend)
                 : library == LIBRARY_CUSOLVER ? handle_of_cusolverDn(backend)
                                               : nullptr;
  return backend_failed(backend) ? nullptr : handle;
}

bool cuda_library_check(Backend *backend, CudaLibrary library, int status, const char *what) {
  if (status == 0) return true;
  const bool is_memory = status == LIBRARIES[library].allocation_failure;
  (void)cudaGetLastError();
  backend_fail(backend, is_memory ? SHEAF_OUT_OF_MEMORY : SHEAF_DEVICE_ERROR,
               "CUDA device %d: %s %s, with status %d in %s", backend->device,
               LIBRARIES[library].name, is_memory ? "ran out of memory" : "failed", status, what);
  return false;
}

void cuda_start_library(Backend *backend, CudaLibrary library) {
  if (!backend_failed(backend) && load(backend, library)) cuda_library_handle(backend, library);
}
