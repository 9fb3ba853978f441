/* NVIDIA's libraries, loaded on first use, so that the program starts fast and without them.
 *
 *   CUBLAS(backend, cublasDscal, count, &factor, x, 1)      the back end's handle goes first
 *   CUSPARSE(...), CUSOLVER(...)                            likewise
 *   LIBRARY_CALL(backend, LIBRARY_CUSPARSE, cusparseCreateCsr, &matrix, ...)   without a handle
 *
 * Each returns whether the call succeeded, and else records the failure. Handles work on the back
 * end's stream. The first three do nothing once the back end has failed; LIBRARY_CALL still calls,
 * so that it can clean up. `backend->skip` does not reach these libraries. */
#pragma once

#include "backend/cuda/context.cuh"
#include "backend/cuda/entry.h"

/* The back end's own, made on first use; NULL after a failure. NCCL has none. */
void *cuda_library_handle(Backend *backend, CudaLibrary library);
/* Records a failure; returns whether `status` is success, which is 0 in every library. */
bool cuda_library_check(Backend *backend, CudaLibrary library, int status, const char *what);

template <class Function, class Call>
bool call_library(Backend *backend, CudaLibrary library, const char *name, Call call) {
  const auto function = reinterpret_cast<Function>(cuda_library_symbol(backend, library, name));
  return function && cuda_library_check(backend, library, static_cast<int>(call(function)), name);
}

/* The headers rename some functions by macros, which must be expanded first. */
#define SYMBOL_NAME(function) #function
#define LIBRARY_CALL(backend, library, function, ...)                                              \
  call_library<decltype(&function)>(                                                               \
      backend, library, SYMBOL_NAME(function),                                                     \
      [&](decltype(&function) loaded) { return loaded(__VA_ARGS__); })

#define HANDLE_CALL(backend, library, Handle, function, ...)                                       \
  (cuda_library_handle(backend, library) &&                                                        \
   LIBRARY_CALL(backend, library, function,                                                        \
                static_cast<Handle>(cuda_library_handle(backend, library)), __VA_ARGS__))
#define CUBLAS(backend, ...) HANDLE_CALL(backend, LIBRARY_CUBLAS, cublasHandle_t, __VA_ARGS__)
#define CUSPARSE(backend, ...) HANDLE_CALL(backend, LIBRARY_CUSPARSE, cusparseHandle_t, __VA_ARGS__)
#define CUSOLVER(backend, ...)                                                                     \
  HANDLE_CALL(backend, LIBRARY_CUSOLVER, cusolverDnHandle_t, __VA_ARGS__)
