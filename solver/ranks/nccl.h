/* NCCL, loaded on first use. Failures go to the back end. */
#pragma once

#include "backend/backend.h"

typedef struct Nccl Nccl;

typedef struct NcclId {
  char bytes[128];
} NcclId;

/* NULL, with the cause, where it is not installed. */
Nccl *nccl_load(sheaf_error *error);
void nccl_new_id(const Nccl *nccl, Backend *backend, NcclId *id);
/* Collective, for the back end's device. The communicator outlasts the back end. */
void nccl_join(Nccl *nccl, Backend *backend, NcclId id, int32_t rank, int32_t count);
/* Queues an all-reduce in place. */
void nccl_sum(const Nccl *nccl, Backend *backend, double *values, int64_t count);
/* After a failure it does not wait for the other ranks. */
void nccl_free(Nccl *nccl, bool has_failed);
