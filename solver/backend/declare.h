/* Declaring kernels, which are written once and compiled for every target (see kernel.h).
 *
 * DECLARE_KERNEL(name, Arguments) gives the function name(backend, count, &arguments), for a
 * kernel in a file *_kernels.c. DECLARE_PASS does so for one in a file *_passes.c, which is also
 * compiled for each precision and family of lenses. */
#pragma once

#include "backend/backend.h"

#ifdef __cplusplus
#define C_LINKAGE extern "C"
#else
#define C_LINKAGE extern
#endif

/* Code for kernels; and for the host too. */
#ifdef __CUDACC__
#define DEVICE static __device__ __forceinline__
#define PORTABLE static __host__ __device__ __forceinline__
#ifdef __CUDA_ARCH__
#define UNROLLED(i, n) _Pragma("unroll") for (int i = 0; i < (n); i++)
#else
#define UNROLLED(i, n) for (int i = 0; i < (n); i++)
#endif
#else
#define DEVICE static inline __attribute__((always_inline, unused))
#define PORTABLE static inline __attribute__((unused))
// NOLINTNEXTLINE(bugprone-macro-parentheses): `i` is declared here
#define UNROLLED(i, n) _Pragma("GCC unroll 16") for (int i = 0; i < (n); i++)
#endif

#ifdef __CUDA_ARCH__
#define ONES_IN(word) __popc(word)
#else
#define ONES_IN(word) __builtin_popcount(word)
#endif

#ifdef KERNEL_VARIANT
#define REAL_IS_DOUBLE (KERNEL_VARIANT & 1)
#define GENERAL_LENS (KERNEL_VARIANT >> 1)
#if REAL_IS_DOUBLE
typedef double Real;
#else
typedef float Real;
#endif
#endif

#define VARIANTS(name, target)                                                                     \
  name##_##target##_0, name##_##target##_1, name##_##target##_2, name##_##target##_3

/* Targets that are not built are never chosen. */
#ifdef SHEAF_HAS_AVX2
#define IF_AVX2(...) __VA_ARGS__
#else
#define IF_AVX2(...) NULL
#endif
#ifdef SHEAF_HAS_CUDA
#define IF_CUDA(...) __VA_ARGS__
#else
#define IF_CUDA(...) NULL
#endif

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names and types
#define DECLARE_LAUNCHER(name, Arguments)                                                          \
  typedef Arguments name##_arguments;                                                              \
  typedef void name##_launcher(Backend *, int64_t, const Arguments *)

#define DECLARE_KERNEL(name, Arguments)                                                            \
  DECLARE_LAUNCHER(name, Arguments);                                                               \
  C_LINKAGE name##_launcher name##_cpu;                                                            \
  C_LINKAGE name##_launcher name##_cuda;                                                           \
  static inline void name(Backend *backend, int64_t count, const Arguments *arguments) {           \
    name##_launcher *const launchers[] = {name##_cpu, IF_CUDA(name##_cuda)};                       \
    if (!backend_failed(backend))                                                                  \
      launchers[backend_is_device(backend)](backend, count, arguments);                            \
  }                                                                                                \
  struct name##_declared

#define DECLARE_TARGET(name, target)                                                               \
  C_LINKAGE name##_launcher name##_##target##_0;                                                   \
  C_LINKAGE name##_launcher name##_##target##_1;                                                   \
  C_LINKAGE name##_launcher name##_##target##_2;                                                   \
  C_LINKAGE name##_launcher name##_##target##_3

#define DECLARE_VARIANTS(name, Arguments, ...)                                                     \
  DECLARE_LAUNCHER(name, Arguments);                                                               \
  DECLARE_TARGET(name, cpu);                                                                       \
  DECLARE_TARGET(name, avx2);                                                                      \
  DECLARE_TARGET(name, cuda);                                                                      \
  static inline void name(Backend *backend, int64_t count, const Arguments *arguments) {           \
    static name##_launcher *const launchers[TARGET_COUNT][VARIANT_COUNT] = {                       \
        __VA_ARGS__, {IF_CUDA(VARIANTS(name, cuda))}};                                             \
    if (!backend_failed(backend))                                                                  \
      launchers[backend->target][backend->variant](backend, count, arguments);                     \
  }                                                                                                \
  struct name##_declared

#define DECLARE_PASS(name, Arguments)                                                              \
  DECLARE_VARIANTS(name, Arguments, {VARIANTS(name, cpu)}, {IF_AVX2(VARIANTS(name, avx2))})
/* For a pass that only the CUDA back end has. */
#define DECLARE_DEVICE_PASS(name, Arguments) DECLARE_VARIANTS(name, Arguments, {NULL}, {NULL})
// NOLINTEND(bugprone-macro-parentheses)
