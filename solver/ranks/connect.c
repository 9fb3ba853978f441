/* The ranks' first exchange. Each comes to the same verdict from the same identities. */
#include "ranks/state.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>
#include <zlib.h>

static uint64_t add_bytes(uint64_t checksum, const void *data, size_t bytes) {
  return data && bytes ? crc32_z(checksum, data, bytes) : checksum;
}

/* All that is replicated, and the cuts, which stand for the observations. */
static uint64_t problem_checksum(const Ranks *ranks) {
  const sheaf_problem *whole = ranks->share.whole;
  const sheaf_arrays *arrays = &whole->arrays;
  const size_t poses = arrays->pose_count, cameras = arrays->camera_count;
  uint64_t sum = add_bytes(0, &arrays->observation_count, sizeof arrays->observation_count);
  sum = add_bytes(sum, ranks->share.first_points, (ranks->table.count + 1L) * sizeof(int64_t));
  sum = add_bytes(sum, arrays->poses, poses * sizeof(double[POSE_SIZE]));
  sum = add_bytes(sum, arrays->pose_cameras, poses * sizeof(int32_t));
  sum = add_bytes(sum, arrays->camera_models, cameras * sizeof(int32_t));
  for (size_t camera = 0; camera < cameras; camera++)
    sum = add_bytes(sum, arrays->intrinsics + camera * arrays->intrinsics_stride,
                    sheaf_camera_model_size(arrays->camera_models[camera]) * sizeof(double));
  sum = add_bytes(sum, whole->constant[SHEAF_POSE], poses);
  return add_bytes(sum, whole->constant[SHEAF_CAMERA], cameras);
}

static uint64_t options_checksum(const sheaf_options *options, sheaf_transport transport) {
  uint64_t sum = add_bytes(0, &transport, sizeof transport);
  const sheaf_option_info *option;
  for (size_t i = 0; (option = sheaf_option_at(i)); i++) {
    if (!strcmp(option->name, "device") || !strcmp(option->name, "num_threads")) continue;
    const char *value = sheaf_options_get(options, option->name);
    sum = add_bytes(sum, value, strlen(value) + 1);
  }
  return sum;
}

static Identity own_identity(const Ranks *ranks, const sheaf_options *options) {
  Backend *backend = ranks->backend;
  Identity own = {.problem = problem_checksum(ranks),
                  .options = options_checksum(options, ranks->table.transport),
                  .target = backend->target};
  sheaf_device_info info;
  if (backend_is_device(backend) &&
      sheaf_device_describe(backend->device, &info, &backend->failure) == SHEAF_OK) {
    snprintf(own.bus, sizeof own.bus, "%s", info.pci_bus_id);
    gethostname(own.host, sizeof own.host - 1);
  }
  return own;
}

static void refuse_differences(const Ranks *ranks) {
  static const char *const TARGETS[TARGET_COUNT] = {"a CPU without AVX2", "a CPU", "a GPU"};
  const Identity *first = ranks->identities;
  for (int32_t rank = 1; rank < ranks->table.count; rank++) {
    const Identity *other = &ranks->identities[rank];
    if (other->problem != first->problem)
      backend_fail(ranks->backend, SHEAF_BAD_INPUT, "ranks 0 and %d have different problems", rank);
    if (other->target != first->target)
      backend_fail(ranks->backend, SHEAF_UNSUPPORTED,
                   "rank 0 would solve on %s and rank %d on %s, and they would round differently",
                   TARGETS[first->target], rank, TARGETS[other->target]);
    if (other->options != first->options)
      backend_fail(ranks->backend, SHEAF_BAD_OPTION,
                   "ranks 0 and %d have different options; only device and num_threads may differ",
                   rank);
  }
}

static bool have_own_devices(const Ranks *ranks) {
  const bool is_required = ranks->table.transport == SHEAF_TRANSPORT_NCCL;
  if (!backend_is_device(ranks->backend)) {
    if (is_required)
      backend_fail(ranks->backend, SHEAF_UNSUPPORTED, "transport nccl needs backend cuda");
    return false;
  }
  for (int32_t rank = 1; rank < ranks->table.count; rank++)
    for (int32_t other = 0; other < rank; other++) {
      const Identity *a = &ranks->identities[rank], *b = &ranks->identities[other];
      if (strcmp(a->host, b->host) != 0 || strcmp(a->bus, b->bus) != 0) continue;
      if (is_required)
        backend_fail(ranks->backend, SHEAF_UNSUPPORTED,
                     "transport nccl needs a GPU for each rank, but ranks %d and %d share one",
                     other, rank);
      return false;
    }
  return true;
}

static void open_nccl(Ranks *ranks) {
  Backend *backend = ranks->backend;
  const sheaf_ranks *table = &ranks->table;
  ranks->nccl = nccl_load(table->transport == SHEAF_TRANSPORT_NCCL ? &backend->failure : NULL);
  if (ranks_any(ranks, !ranks->nccl) || ranks->is_over) {
    nccl_free(ranks->nccl, true);
    ranks->nccl = NULL;
    return;
  }
  NcclId id = {{0}};
  if (table->rank == 0) nccl_new_id(ranks->nccl, backend, &id);
  ranks_broadcast(ranks, &id, sizeof id, 0);
  if (ranks->is_over) return;
  ranks->is_summing = true; /* joining waits for all ranks, as a sum does */
  nccl_join(ranks->nccl, backend, id, table->rank, table->count);
  ranks->summary.transport = SHEAF_TRANSPORT_NCCL;
}

void ranks_connect(Ranks *ranks, const sheaf_options *options) {
  const Identity own = own_identity(ranks, options);
  if (!ranks_gather(ranks, &own, ranks->identities, sizeof own)) return;
  refuse_differences(ranks);
  if (!backend_failed(ranks->backend) && ranks->table.transport != SHEAF_TRANSPORT_HOST &&
      have_own_devices(ranks))
    open_nccl(ranks);
  ranks_gather_shares(ranks);
}
