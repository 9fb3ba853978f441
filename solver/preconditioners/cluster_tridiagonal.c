/* M = the blocks of S within each cluster of views, and between neighbours on paths of clusters. */
#include "preconditioners/clustered/clustered.h"

static void *structure(System *system) { return clustered_structure(system, true); }

const Preconditioner cluster_tridiagonal_preconditioner = {structure, NULL, clustered_damping,
                                                           clustered_apply, NULL};
