/* M = the blocks of S within each cluster of views. */
#include "preconditioners/clustered/clustered.h"

static void *structure(System *system) { return clustered_structure(system, false); }

const Preconditioner cluster_jacobi_preconditioner = {structure, NULL, clustered_damping,
                                                      clustered_apply, NULL};
