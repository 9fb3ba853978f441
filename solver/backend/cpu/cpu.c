#include "backend/cpu/cpu.h"

#include "backend/kernel.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/sysinfo.h>

enum { MAX_LOTS = 512, COPY_GRAIN = 1 << 16 };

bool cpu_run(Backend *backend, int64_t count, int64_t grain, CpuRange *range, const void *arguments,
             Totals *totals) {
  if (backend->skip && *backend->skip) return false;
  const int64_t lots = count / grain < MAX_LOTS ? count / grain : MAX_LOTS;
  if (lots < 2) {
    range(arguments, 0, count, totals);
    return true;
  }
  Totals *partial = backend->partial_totals;
#pragma omp parallel for schedule(dynamic) num_threads(backend->threads)
  for (int64_t lot = 0; lot < lots; lot++) {
    Totals own = {{0}, {0}};
    range(arguments, count * lot / lots, count * (lot + 1) / lots, &own);
    if (totals) partial[lot] = own;
  }
  for (int64_t lot = 0; totals && lot < lots; lot++) merge_totals(totals, &partial[lot]);
  return true;
}

/* Copies, or with no source clears. */
static void fill(Backend *backend, char *to, const char *from, size_t bytes) {
  const size_t parts = bytes / COPY_GRAIN + 1;
#pragma omp parallel for num_threads(backend->threads) if (parts > 4)
  for (size_t part = 0; part < parts; part++) {
    const size_t begin = part * COPY_GRAIN;
    const size_t length = part + 1 < parts ? COPY_GRAIN : bytes - begin;
    if (from)
      memcpy(to + begin, from + begin, length);
    else
      memset(to + begin, 0, length);
  }
}

static void copy(Backend *backend, void *to, const void *from, size_t bytes) {
  fill(backend, to, from, bytes);
}

static void clear(Backend *backend, void *to, size_t bytes) { fill(backend, to, NULL, bytes); }

void *cpu_allocate_aligned(size_t bytes, size_t alignment) {
  void *memory = NULL;
  if (posix_memalign(&memory, bytes < HUGE_PAGE ? alignment : HUGE_PAGE, bytes)) return NULL;
  /* Only advice: large pages make first touches, gathers and pinning cheaper. */
  if (bytes >= HUGE_PAGE) madvise(memory, bytes, MADV_HUGEPAGE);
  return memory;
}

static void *allocate(Backend *backend, size_t bytes) {
  (void)backend;
  return cpu_allocate_aligned(bytes, 64);
}

static void release(Backend *backend, void *memory) {
  (void)backend;
  free(memory);
}

static size_t available(Backend *backend) {
  struct sysinfo info;
  if (sysinfo(&info)) return SIZE_MAX;
  const size_t all = (info.totalram + info.totalswap) * info.mem_unit;
  return all > backend->bytes ? all - backend->bytes : 0;
}

static void scan(Backend *backend, void *values, int64_t count, size_t value_bytes) {
  (void)backend;
  uint64_t total = 0;
  uint32_t *narrow = values;
  uint64_t *wide = values;
  for (int64_t i = 0; i < count; i++) {
    const uint64_t value = value_bytes == sizeof *narrow ? narrow[i] : wide[i];
    if (value_bytes == sizeof *narrow)
      narrow[i] = (uint32_t)total;
    else
      wide[i] = total;
    total += value;
  }
}

static void mark(Backend *backend, int slot) { ((double *)backend->state)[slot] = host_seconds(); }

static void wait_for(Backend *backend, int slot) { (void)backend, (void)slot; }

static double seconds(Backend *backend, int from_slot, int to_slot) {
  const double *times = backend->state;
  return times[to_slot] - times[from_slot];
}

static void activate(Backend *backend) { (void)backend; }

bool cpu_has_avx2(void) {
#ifdef SHEAF_HAS_AVX2
  return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma");
#else
  return false;
#endif
}

void cpu_open(Backend *backend) {
  static const BackendOperations OPERATIONS = {
      allocate, release, allocate, release, NULL, available, copy,    NULL,    copy,
      copy,     clear,   cpu_sort, scan,    mark, wait_for,  seconds, activate};
  backend->operations = &OPERATIONS;
  backend->target = cpu_has_avx2() ? TARGET_AVX2 : TARGET_CPU;
  backend->lanes = (int)(32 / backend_real_bytes(backend));
  backend->state = backend_host(backend, EVENT_SLOTS, sizeof(double));
}
