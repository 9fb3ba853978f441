/* Where the work runs: memory, transfers, sorting and timing on the CPU or on one GPU.
 *
 * Work is queued in order. The first failure is kept in `failure`; from then on every call does
 * nothing, allocations are NULL and downloads are zero, so callers check once, before they use a
 * result on the host. Closing frees all that was allocated. */
#pragma once

#include <sheaf/sheaf.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef enum Target { TARGET_CPU, TARGET_AVX2, TARGET_CUDA, TARGET_COUNT } Target;

/* A pass is compiled for each target in four variants, the sums of these. */
enum { VARIANT_FP64 = 1, VARIANT_GENERAL = 2, VARIANT_COUNT = 4 };

/* Marks are numbered points in the queue, of which the latest MARK_RING can be waited for or timed.
 * Fences can only be waited for, and only the latest FENCE_RING. */
enum { MARK_RING = 256, FENCE_RING = 4, EVENT_SLOTS = MARK_RING + FENCE_RING };

enum { HUGE_PAGE = 1 << 21 }; /* of the host, in bytes */

enum { TOTAL_SUMS = 4, TOTAL_PEAKS = 2, MAX_PARTIAL_TOTALS = 8192 };

/* What a summing kernel adds up, in an order that depends on its count alone. */
typedef struct Totals {
  double sum[TOTAL_SUMS];
  double peak[TOTAL_PEAKS]; /* maxima, from 0 */
} Totals;

typedef struct Packer Packer; /* see packing.h */

typedef struct Parcel {
  void *to; /* if NULL, its delivery settles the packer and allocates this */
  const void *from;
  size_t bytes;         /* on the host */
  const Packer *packer; /* NULL unless it travels packed */
  int32_t *forms;       /* on the host, by piece */
} Parcel;

enum { MOST_PARCELS = 4 };

/* Uploads, in order, and what the caller has to do meanwhile. */
typedef struct Delivery {
  Parcel parcels[MOST_PARCELS];
  void (*errand)(void *context);
  void *context;
} Delivery;

typedef struct Backend Backend;
typedef struct Resource Resource;
typedef struct Upload Upload;
typedef void Cleanup(Backend *backend, void *resource);

typedef struct BackendOperations {
  void *(*allocate)(Backend *, size_t bytes); /* NULL if there is no room */
  Cleanup *release;
  void *(*allocate_mailbox)(Backend *, size_t bytes);
  Cleanup *release_mailbox;
  /* Until closing. Returns whether kernels reach the pages too. May be NULL. */
  bool (*pin)(Backend *, void *pages, size_t bytes);
  size_t (*available)(Backend *);
  void (*upload)(Backend *, void *to, const void *from, size_t bytes);
  /* Returns false, with nothing done, where the errand might as well wait. May be NULL. */
  bool (*deliver)(Backend *, Delivery *);
  void (*download)(Backend *, void *to, const void *from, size_t bytes);
  void (*copy)(Backend *, void *to, const void *from, size_t bytes);
  void (*clear)(Backend *, void *to, size_t bytes);
  /* Returns whether the result lies in the second buffers. */
  bool (*sort)(Backend *, void *keys[2], uint32_t *values[2], int64_t count, int bits);
  void (*scan)(Backend *, void *values, int64_t count, size_t value_bytes);
  void (*mark)(Backend *, int slot);
  void (*wait)(Backend *, int slot);
  double (*seconds)(Backend *, int from_slot, int to_slot);
  void (*activate)(Backend *);
} BackendOperations;

struct Backend {
  const BackendOperations *operations;
  Target target;
  int variant;
  int lanes; /* of a team: a warp, or a vector register */
  int threads;
  int device, multiprocessors;
  bool launches_early; /* see await_turn in cuda/dialect.cuh */
  void *stream;        /* a cudaStream_t */
  void *state;         /* the implementation's own */
  Totals *partial_totals;
  unsigned *ticket;
  const int *skip; /* if set, kernels do nothing while this word of the back end is not 0 */
  int64_t marks, fences;
  Resource *resources;
  char *reserve, *reserve_end;
  char *spare_mailbox, *stages; /* see staging.h for the latter */
  size_t spare_mailbox_bytes, stage_bytes;
  bool has_pinned_stages;
  Upload *upload; /* the delivery that is under way, if any */
  size_t bytes, peak_bytes, required_bytes;
  sheaf_error failure;
};

/* A negative `device` is the CPU. Close the back end even if this fails. */
void backend_open(Backend *backend, int device, int variant, int threads);
/* The same in two parts, for work that needs at least `bytes`: see backend_make_room. The second
 * allocates. Leave it to the first delivery, whose threads have work to do meanwhile. */
void backend_open_for(Backend *backend, int device, int variant, int threads, double bytes);
void backend_equip(Backend *backend);
void backend_close(Backend *backend);
/* Binds the calling thread to the back end's device. */
void backend_activate(Backend *backend);

static inline bool backend_failed(const Backend *backend) {
  return backend->failure.status != SHEAF_OK;
}
static inline bool backend_is_device(const Backend *backend) {
  return backend->target == TARGET_CUDA;
}
/* The size of the passes' type Real. */
static inline size_t variant_real_bytes(int variant) {
  return variant & VARIANT_FP64 ? sizeof(double) : sizeof(float);
}
static inline size_t backend_real_bytes(const Backend *backend) {
  return variant_real_bytes(backend->variant);
}
__attribute__((format(printf, 3, 4))) void backend_fail(Backend *backend, sheaf_status status,
                                                        const char *format, ...);
/* Hands the failure, if any, to a caller of the library. */
sheaf_status backend_status(const Backend *backend, sheaf_error *error);

/* Fails now if `bytes` more will not fit. */
void backend_require(Backend *backend, double bytes);
/* The same, and reserves about that much where it pays. */
void backend_make_room(Backend *backend, double bytes);
/* Allocates `bytes` in one piece, unless the last such still has that room. Later allocations are
 * cut from it while they fit. */
void backend_reserve(Backend *backend, size_t bytes);
/* Memory for kernels, aligned to 64 bytes; plain, zeroed, or a copy of host memory. */
void *backend_allocate(Backend *backend, int64_t count, size_t size);
void *backend_zeros(Backend *backend, int64_t count, size_t size);
/* Several of one size, cleared by one call to the device. They cannot be released. */
void backend_zero_vectors(Backend *backend, double **vectors[], int count, int64_t size);
void *backend_duplicate(Backend *backend, const void *host, int64_t count, size_t size);
/* At the reserve's end, where it leaves no hole among the arrays that are made from it. */
void *backend_allocate_apart(Backend *backend, size_t bytes);
/* Zeroed memory for the host alone. */
void *backend_host(Backend *backend, int64_t count, size_t size);
/* Whole pages of the host, as yet untouched. */
void *backend_pages(Backend *backend, size_t bytes);
/* Memory that kernels write and the host reads after a wait. It lasts until closing. */
void *backend_mailbox(Backend *backend, size_t bytes);
/* Has `cleanup` called on release or close, the latest first; at once if the back end has failed.
 */
void backend_defer(Backend *backend, Cleanup *cleanup, void *resource);
/* The resource deferred with `cleanup`, or NULL: for library handles that several parts share. */
void *backend_find(const Backend *backend, Cleanup *cleanup);
void backend_release(Backend *backend, const void *memory);

/* The host's side of both transfers is complete on return. */
void backend_upload(Backend *backend, void *to, const void *from, size_t bytes);
void backend_download(Backend *backend, void *to, const void *from, size_t bytes);
/* Calls the errand once, on this thread, even after a failure. It must wait for a parcel before it
 * queues work on it or releases it. On a device, other threads help it only with chores. */
void backend_deliver(Backend *backend, Delivery *delivery);
void backend_await_parcel(Backend *backend, const Parcel *parcel);
/* A chore uses the host's memory alone, and no function of the back end. During a delivery another
 * thread may do it, until the errand waits for it. After a failure it is left undone. */
void backend_hand_off(Backend *backend, void (*chore)(void *context), void *context);
void backend_await_chores(const Backend *backend);
void backend_copy(Backend *backend, void *to, const void *from, size_t bytes);
void backend_clear(Backend *backend, void *to, size_t bytes);

/* A stable sort of under 2^32 pairs by keys below 2^bits. It may replace both arrays. Keys are
 * uint32_t for at most 32 bits, else uint64_t. */
void backend_sort(Backend *backend, void **keys, uint32_t **values, int64_t count, int bits);
/* Turns `count` unsigned numbers of 4 or 8 bytes into count + 1 offsets, and returns the last. */
int64_t backend_scan(Backend *backend, void *values, int64_t count, size_t value_bytes);

int64_t backend_mark(Backend *backend);
void backend_wait(Backend *backend, int64_t mark);
int64_t backend_fence(Backend *backend);
void backend_await(Backend *backend, int64_t fence);
void backend_finish(Backend *backend);
/* Between two marks that have been reached. */
double backend_seconds(Backend *backend, int64_t from, int64_t to);

/* A monotonic clock. */
double host_seconds(void);

#ifdef __cplusplus
}
#endif
