/* The CPU back end, on OpenMP. */
#pragma once

#include "backend/backend.h"

#ifdef __cplusplus
extern "C" {
#endif

/* With FMA, and a build that has code for both. */
bool cpu_has_avx2(void);
void cpu_open(Backend *backend);
/* In huge pages if it fills one. NULL if there is no room; else the caller frees it. */
void *cpu_allocate_aligned(size_t bytes, size_t alignment);

typedef void CpuRange(const void *arguments, int64_t begin, int64_t end, Totals *totals);

/* Runs `range` over [0, count) in lots of at least `grain`, unless the back end skips; returns
 * whether it ran. The lots do not depend on the number of threads, and so neither do the totals. */
bool cpu_run(Backend *backend, int64_t count, int64_t grain, CpuRange *range, const void *arguments,
             Totals *totals);

bool cpu_sort(Backend *backend, void *keys[2], uint32_t *values[2], int64_t count, int bits);

#ifdef __cplusplus
}
#endif
