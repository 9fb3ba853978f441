#include "backend/backend.h"

#include "backend/cpu/cpu.h"
#include "backend/cuda/entry.h"

#include <math.h>
#include <omp.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

/* A device takes longer to allocate and free the set-up's arrays than to fill them, so they come
 * from one piece. Tiny work gains nothing by that. Huge work needs the bytes that it would waste,
 * and gets a piece for its small arrays alone. */
static bool is_worth_reserving(const Backend *backend, double bytes) {
  return backend_is_device(backend) && bytes > 0x1p19;
}

static bool is_huge(double bytes) { return bytes >= 0x1p30; }

static void expect_bytes(Backend *backend, double bytes) {
  if (is_worth_reserving(backend, bytes) && !is_huge(bytes))
    backend->required_bytes = backend->bytes + (size_t)bytes; /* reserving fails as soon */
  else
    backend_require(backend, bytes);
}

static void reserve_for(Backend *backend, double bytes) {
  if (!is_worth_reserving(backend, bytes)) return;
  const double ample = 1.1 * bytes + fmin(0.15 * bytes, 0x1p22) + 0x1p21;
  backend_reserve(backend, (size_t)(is_huge(bytes) ? 0x1p24 : ample));
}

void backend_make_room(Backend *backend, double bytes) {
  expect_bytes(backend, bytes);
  reserve_for(backend, bytes);
}

void backend_open(Backend *backend, int device, int variant, int threads) {
  backend_open_for(backend, device, variant, threads, 0);
  backend_equip(backend);
}

void backend_open_for(Backend *backend, int device, int variant, int threads, double bytes) {
  *backend = (Backend){
      .variant = variant, .threads = threads ? threads : omp_get_max_threads(), .device = device};
  if (device < 0)
    cpu_open(backend);
  else
    cuda_open(backend);
  expect_bytes(backend, bytes);
}

void backend_equip(Backend *backend) {
  if (backend->ticket) return;
  reserve_for(backend, (double)backend->required_bytes);
  backend->partial_totals = backend_allocate(backend, MAX_PARTIAL_TOTALS, sizeof(Totals));
  backend->ticket = backend_zeros(backend, 1, sizeof(unsigned));
}

void backend_activate(Backend *backend) {
  if (backend->operations) backend->operations->activate(backend);
}

void backend_fail(Backend *backend, sheaf_status status, const char *format, ...) {
  if (backend_failed(backend)) return;
  backend->failure.status = status;
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(backend->failure.message, sizeof backend->failure.message, format, arguments);
  va_end(arguments);
}

sheaf_status backend_status(const Backend *backend, sheaf_error *error) {
  if (error && backend_failed(backend)) *error = backend->failure;
  return backend->failure.status;
}

void backend_upload(Backend *backend, void *to, const void *from, size_t bytes) {
  if (bytes && !backend_failed(backend)) backend->operations->upload(backend, to, from, bytes);
}

void backend_download(Backend *backend, void *to, const void *from, size_t bytes) {
  if (bytes && !backend_failed(backend)) backend->operations->download(backend, to, from, bytes);
  if (to && backend_failed(backend)) memset(to, 0, bytes);
}

void backend_copy(Backend *backend, void *to, const void *from, size_t bytes) {
  if (bytes && !backend_failed(backend)) backend->operations->copy(backend, to, from, bytes);
}

void backend_clear(Backend *backend, void *to, size_t bytes) {
  if (bytes && !backend_failed(backend)) backend->operations->clear(backend, to, bytes);
}

void backend_sort(Backend *backend, void **keys, uint32_t **values, int64_t count, int bits) {
  if (count < 2 || bits < 1) return;
  void *key_buffers[2] = {*keys, backend_allocate(backend, count, bits > 32 ? 8 : 4)};
  uint32_t *value_buffers[2] = {*values, backend_allocate(backend, count, sizeof(uint32_t))};
  const bool second = !backend_failed(backend) &&
                      backend->operations->sort(backend, key_buffers, value_buffers, count, bits);
  *keys = key_buffers[second];
  *values = value_buffers[second];
  backend_release(backend, key_buffers[!second]);
  backend_release(backend, value_buffers[!second]);
}

int64_t backend_scan(Backend *backend, void *values, int64_t count, size_t value_bytes) {
  if (backend_failed(backend)) return 0;
  char *last = (char *)values + count * value_bytes;
  backend_clear(backend, last, value_bytes);
  backend->operations->scan(backend, values, count + 1, value_bytes);
  union {
    uint32_t narrow;
    int64_t wide;
  } total = {.wide = 0};
  backend_download(backend, &total, last, value_bytes);
  return value_bytes == sizeof total.narrow ? total.narrow : total.wide;
}

int64_t backend_mark(Backend *backend) {
  if (!backend_failed(backend))
    backend->operations->mark(backend, (int)(backend->marks % MARK_RING));
  return backend->marks++;
}

void backend_wait(Backend *backend, int64_t mark) {
  if (!backend_failed(backend)) backend->operations->wait(backend, (int)(mark % MARK_RING));
}

int64_t backend_fence(Backend *backend) {
  if (!backend_failed(backend))
    backend->operations->mark(backend, MARK_RING + (int)(backend->fences % FENCE_RING));
  return backend->fences++;
}

void backend_await(Backend *backend, int64_t fence) {
  if (!backend_failed(backend))
    backend->operations->wait(backend, MARK_RING + (int)(fence % FENCE_RING));
}

void backend_finish(Backend *backend) { backend_await(backend, backend_fence(backend)); }

double backend_seconds(Backend *backend, int64_t from, int64_t to) {
  if (backend_failed(backend)) return 0;
  return backend->operations->seconds(backend, (int)(from % MARK_RING), (int)(to % MARK_RING));
}

double host_seconds(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}
