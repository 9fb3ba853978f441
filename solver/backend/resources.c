/* The memory and the handles that a back end owns. */
#include "backend/backend.h"

#include "backend/cpu/cpu.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Asking how much is free takes longer than a small problem's whole set-up. */
enum { WORTH_ASKING_BYTES = 1 << 28 };
enum { PIECE_ALIGNMENT = 256 }; /* as cudaMalloc's */

struct Resource {
  Resource *next;
  Cleanup *cleanup;
  void *pointer;
  size_t bytes; /* that count as the back end's */
  char *end;    /* of a piece of the reserve; else NULL */
};

static void fail_memory(Backend *backend, bool on_device, double more_bytes) {
  const double needed = fmax((double)backend->bytes + more_bytes, (double)backend->required_bytes);
  backend_fail(backend, SHEAF_OUT_OF_MEMORY,
               "out of %s memory: this solve needs at least %.1f MB; no options need less than "
               "linear_solver iterative_schur with preconditioner schur_jacobi, jacobian recompute "
               "and precision fp32%s",
               on_device ? "device" : "host", needed / 1e6,
               on_device ? ", and backend cpu needs none on the device" : "");
}

static void *own(Backend *backend, Cleanup *cleanup, void *pointer, size_t bytes) {
  Resource *resource = backend_failed(backend) ? NULL : malloc(sizeof *resource);
  if (!resource) {
    fail_memory(backend, false, sizeof *resource);
    cleanup(backend, pointer);
    return NULL;
  }
  *resource = (Resource){backend->resources, cleanup, pointer, bytes, NULL};
  backend->resources = resource;
  backend->bytes += bytes;
  if (backend->bytes > backend->peak_bytes) backend->peak_bytes = backend->bytes;
  return pointer;
}

void backend_defer(Backend *backend, Cleanup *cleanup, void *resource) {
  own(backend, cleanup, resource, 0);
}

void *backend_find(const Backend *backend, Cleanup *cleanup) {
  for (const Resource *resource = backend->resources; resource; resource = resource->next)
    if (resource->cleanup == cleanup) return resource->pointer;
  return NULL;
}

static void drop(Backend *backend, Resource **link) {
  Resource *resource = *link;
  *link = resource->next;
  backend->bytes -= resource->bytes;
  resource->cleanup(backend, resource->pointer);
  free(resource);
}

void backend_release(Backend *backend, const void *memory) {
  Resource **link = &backend->resources;
  while (*link && (*link)->pointer != memory) link = &(*link)->next;
  if (*link) drop(backend, link);
}

void backend_close(Backend *backend) {
  backend_activate(backend);
  while (backend->resources) drop(backend, &backend->resources);
  backend->operations = NULL;
  backend->reserve = backend->reserve_end = NULL;
}

void backend_require(Backend *backend, double bytes) {
  if (backend_failed(backend)) return;
  backend->required_bytes = backend->bytes + (size_t)fmin(bytes, 0x1p62);
  const double reserved = (double)(backend->reserve_end - backend->reserve); /* may be free */
  if (bytes > WORTH_ASKING_BYTES &&
      bytes > reserved + (double)backend->operations->available(backend))
    fail_memory(backend, backend_is_device(backend), bytes);
}

/* The first gap that is large enough, or the last; else NULL. Work is queued in order, so a
 * released piece may be given out again at once. */
static char *gap_in_reserve(const Backend *backend, size_t bytes, bool is_last) {
  char *low = backend->reserve;
  char *high = backend->reserve_end;
  const Resource *other = backend->resources;
  while (low && low < high && bytes <= (size_t)(high - low)) {
    char *start = is_last ? high - bytes : low;
    while (other && !(other->end && start < other->end && (char *)other->pointer < start + bytes))
      other = other->next;
    if (!other) return start;
    if (is_last)
      high = other->pointer;
    else
      low = other->end;
    other = backend->resources;
  }
  return NULL;
}

void backend_reserve(Backend *backend, size_t bytes) {
  if (gap_in_reserve(backend, bytes, false)) return;
  char *memory = backend_allocate(backend, 1, bytes);
  if (!memory) return;
  /* The pieces start further in, so that releasing one never finds the whole. */
  backend->reserve = memory + PIECE_ALIGNMENT;
  backend->reserve_end = memory + bytes / PIECE_ALIGNMENT * PIECE_ALIGNMENT;
}

static void keep_in_reserve(Backend *backend, void *piece) { (void)backend, (void)piece; }

static void *allocate(Backend *backend, int64_t count, size_t size, bool is_last) {
  if (backend_failed(backend)) return NULL;
  const double wanted = (double)count * (double)size;
  /* The slack lets a vector load at the end of an array stay within it. */
  const size_t bytes = ((size_t)count * size + 127) / 64 * 64;
  const size_t piece_bytes = (bytes + PIECE_ALIGNMENT - 1) / PIECE_ALIGNMENT * PIECE_ALIGNMENT;
  char *piece = wanted < 0x1p62 ? gap_in_reserve(backend, piece_bytes, is_last) : NULL;
  if (piece) {
    if (!own(backend, keep_in_reserve, piece, 0)) return NULL;
    backend->resources->end = piece + piece_bytes;
    return piece;
  }
  void *memory = wanted < 0x1p62 ? backend->operations->allocate(backend, bytes) : NULL;
  if (memory) return own(backend, backend->operations->release, memory, bytes);
  fail_memory(backend, backend_is_device(backend), wanted);
  return NULL;
}

void *backend_allocate(Backend *backend, int64_t count, size_t size) {
  return allocate(backend, count, size, false);
}

void *backend_zeros(Backend *backend, int64_t count, size_t size) {
  void *memory = backend_allocate(backend, count, size);
  backend_clear(backend, memory, count * size);
  return memory;
}

void backend_zero_vectors(Backend *backend, double **vectors[], int count, int64_t size) {
  enum { ALIGNED = PIECE_ALIGNMENT / sizeof(double) };
  const int64_t stride = (size / ALIGNED + 1) * ALIGNED;
  double *all = backend_zeros(backend, count * stride, sizeof *all);
  for (int i = 0; i < count; i++) *vectors[i] = all ? all + i * stride : NULL;
}

void *backend_duplicate(Backend *backend, const void *host, int64_t count, size_t size) {
  void *memory = backend_allocate(backend, count, size);
  backend_upload(backend, memory, host, count * size);
  return memory;
}

void *backend_allocate_apart(Backend *backend, size_t bytes) {
  return allocate(backend, 1, bytes, true);
}

static void free_host(Backend *backend, void *memory) {
  (void)backend;
  free(memory);
}

void *backend_host(Backend *backend, int64_t count, size_t size) {
  if (backend_failed(backend)) return NULL;
  void *memory = calloc(count ? (size_t)count : 1, size);
  if (memory) return own(backend, free_host, memory, 0);
  fail_memory(backend, false, (double)count * (double)size);
  return NULL;
}

void *backend_pages(Backend *backend, size_t bytes) {
  if (backend_failed(backend)) return NULL;
  void *pages = cpu_allocate_aligned(bytes, (size_t)sysconf(_SC_PAGESIZE));
  if (pages) return own(backend, free_host, pages, 0);
  fail_memory(backend, false, (double)bytes);
  return NULL;
}

static void reserve_mailboxes(Backend *backend, size_t bytes) {
  if (backend_failed(backend)) return;
  void *memory = backend->operations->allocate_mailbox(backend, bytes);
  if (!memory) fail_memory(backend, false, (double)bytes);
  backend->spare_mailbox =
      memory ? own(backend, backend->operations->release_mailbox, memory, 0) : NULL;
  backend->spare_mailbox_bytes = bytes;
}

void *backend_mailbox(Backend *backend, size_t bytes) {
  bytes = (bytes / PIECE_ALIGNMENT + 1) * PIECE_ALIGNMENT;
  if (bytes > backend->spare_mailbox_bytes) reserve_mailboxes(backend, bytes);
  if (backend_failed(backend)) return NULL;
  char *mailbox = backend->spare_mailbox;
  backend->spare_mailbox += bytes;
  backend->spare_mailbox_bytes -= bytes;
  return mailbox;
}
