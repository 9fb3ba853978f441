/* These few declarations are the same in every release of NCCL 2, and spare the build its header,
 * which the CUDA toolkit lacks. */
#include "ranks/nccl.h"

#include "backend/cuda/entry.h"
#include "support/error.h"

#include <stdlib.h>

enum { NCCL_SUCCESS = 0, NCCL_SUM = 0, NCCL_DOUBLE = 8 };

struct Nccl {
  const char *(*GetErrorString)(int status);
  int (*GetUniqueId)(NcclId *id);
  int (*CommInitRank)(void **communicator, int count, NcclId id, int rank);
  int (*AllReduce)(const void *from, void *to, size_t count, int type, int operation,
                   void *communicator, void *stream);
  int (*CommDestroy)(void *communicator);
  int (*CommAbort)(void *communicator);
  void *communicator;
};

Nccl *nccl_load(sheaf_error *error) {
  Backend trial = {0}; /* takes the failure, which need not end the solve */
  Nccl found = {0};
#define FIND(name)                                                                                 \
  found.name = (__typeof__(found.name))cuda_library_symbol(&trial, LIBRARY_NCCL, "nccl" #name)
  FIND(GetErrorString);
  FIND(GetUniqueId);
  FIND(CommInitRank);
  FIND(AllReduce);
  FIND(CommDestroy);
  FIND(CommAbort);
#undef FIND
  if (backend_status(&trial, error) != SHEAF_OK) return NULL;
  Nccl *nccl = malloc(sizeof *nccl);
  if (nccl)
    *nccl = found;
  else
    fail_host_memory(error, sizeof *nccl, "NCCL");
  return nccl;
}

static void check(const Nccl *nccl, Backend *backend, int status, const char *what) {
  if (status != NCCL_SUCCESS)
    backend_fail(backend, SHEAF_DEVICE_ERROR, "NCCL on device %d: %s, in %s", backend->device,
                 nccl->GetErrorString(status), what);
}

void nccl_new_id(const Nccl *nccl, Backend *backend, NcclId *id) {
  check(nccl, backend, nccl->GetUniqueId(id), "ncclGetUniqueId");
}

void nccl_join(Nccl *nccl, Backend *backend, NcclId id, int32_t rank, int32_t count) {
  backend_activate(backend);
  if (backend_failed(backend)) return;
  check(nccl, backend, nccl->CommInitRank(&nccl->communicator, count, id, rank),
        "ncclCommInitRank");
  if (backend_failed(backend)) nccl->communicator = NULL;
}

void nccl_sum(const Nccl *nccl, Backend *backend, double *values, int64_t count) {
  if (backend_failed(backend)) return;
  check(nccl, backend,
        nccl->AllReduce(values, values, count, NCCL_DOUBLE, NCCL_SUM, nccl->communicator,
                        backend->stream),
        "ncclAllReduce");
}

void nccl_free(Nccl *nccl, bool has_failed) {
  if (nccl && nccl->communicator)
    (void)(has_failed ? nccl->CommAbort : nccl->CommDestroy)(nccl->communicator);
  free(nccl);
}
