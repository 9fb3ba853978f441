/* One rank's state, for the files of this folder. */
#pragma once

#include "ranks/nccl.h"
#include "ranks/ranks.h"
#include "ranks/share.h"

#include <sheaf/ranks.h>

/* What all ranks must have in common, and what each must have to itself for NCCL. */
typedef struct Identity {
  uint64_t problem, options; /* checksums */
  Target target;
  char host[256], bus[32];
} Identity;

struct Ranks {
  sheaf_ranks table;
  Share share;
  Backend *backend;
  Nccl *nccl; /* NULL where sums go through the host */
  /* By rank. They are allocated beforehand, so that no exchange can fail on one side. */
  Identity *identities;
  Report *reports;
  sheaf_share *shares;
  sheaf_ranks_summary summary;
  bool is_summing; /* the others' next collective may be a sum, and not a roll call */
  bool is_over;    /* all ranks know of a failure */
};

/* Collectives that do nothing once a rank has failed. The first two return whether none has. */
bool ranks_meet(Ranks *ranks);
bool ranks_gather(Ranks *ranks, const void *own, void *all, size_t bytes);
void ranks_broadcast(Ranks *ranks, void *data, size_t bytes, int32_t root);
/* Sums `values` on the back end over the ranks. `stage` is as large, on the host. */
void ranks_sum(Ranks *ranks, double *values, int64_t count, double *stage);

/* Makes sure that the ranks solve the same problem in the same way, and opens the transport. */
void ranks_connect(Ranks *ranks, const sheaf_options *options);
/* Brings the summary's shares up to date. */
bool ranks_gather_shares(Ranks *ranks);
