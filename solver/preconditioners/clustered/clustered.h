/* What the cluster preconditioners share: M is S with its damping, within clusters of views and
 * between linked ones. Shared intrinsics keep their diagonal block alone. See Kushal and Agarwal,
 * Visibility Based Preconditioning for Bundle Adjustment. */
#pragma once

#include "preconditioners/factor/inverse_factor.h"
#include "preconditioners/preconditioner.h"
#include "schur/complement.h"

/* The factor has at most MOST_PATH_DEPTH blocks for each view, and without links at most
 * MOST_CLUSTER_VIEWS. */
enum { MOST_CLUSTER_VIEWS = 64, MOST_PATH_DEPTH = 256 };

typedef struct Clustered {
  Partition clusters; /* of the views, on the host */
  Pairs links;        /* of clusters, on the host */
  int32_t *groups;    /* by block: its cluster, or a number of its own */
  Complement part;
  InverseFactor factor;
  double coupling; /* of linked clusters in the latest factorisation: 1 or 1/2 */
} Clustered;

/* The steps of a Preconditioner. */
C_LINKAGE Clustered *clustered_structure(System *system, bool is_linked);
C_LINKAGE void clustered_damping(void *state, System *system);
C_LINKAGE void clustered_apply(void *state, System *system, const double *r, double *z);

typedef struct ClusterFill {
  BlockMatrix matrix;
  InverseFactor factor;
  const int32_t *groups;
  int64_t views;
  const double *blocks, *damping; /* the system's */
  double coupling, shift;
} ClusterFill;
DECLARE_KERNEL(fill_clusters, ClusterFill); /* by stored block and entry */
