/* kernel.h on the CPU: a kernel is a loop that cpu_run shares out. */
#pragma once

#include "backend/cpu/cpu.h"

/* The fewest indices worth a thread's while. */
enum { ITEMS = 2048, HEAVY_ITEMS = 32, TEAMS = 16 };

DEVICE double inverse_root(double value) { return 1 / sqrt(value); }

/* Of a read that the processor cannot foresee. */
DEVICE void expect(const void *address) { __builtin_prefetch(address); }

#define DEFINE_RANGE(name)                                                                         \
  BODY(name);                                                                                      \
  static void name##_range(const void *arguments, int64_t begin, int64_t end, Totals *totals) {    \
    const name##_arguments own = *(const name##_arguments *)arguments;                             \
    for (int64_t index = begin; index < end; index++) name##_body(&own, index, totals);            \
  }

#define KERNEL(name, ...)                                                                          \
  DEFINE_RANGE(name)                                                                               \
  void LAUNCHER(name)(Backend * backend, int64_t count, const name##_arguments *args) {            \
    cpu_run(backend, count, FIRST_OF(__VA_ARGS__, 1), name##_range, args, NULL);                   \
  }                                                                                                \
  BODY(name)

#define SUMMING_KERNEL(name, ...)                                                                  \
  DEFINE_RANGE(name)                                                                               \
  FINISH(name);                                                                                    \
  void LAUNCHER(name)(Backend * backend, int64_t count, const name##_arguments *args) {            \
    Totals totals = {{0}, {0}};                                                                    \
    if (cpu_run(backend, count, FIRST_OF(__VA_ARGS__, 1), name##_range, args, &totals))            \
      name##_finish(args, &totals);                                                                \
  }                                                                                                \
  BODY(name)

#ifdef KERNEL_VARIANT
#include "backend/cpu/access.h"
#endif
