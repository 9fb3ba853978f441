/* What the program asks of sheaf-mpi.so, the only part of Sheaf that is linked with MPI. */
#pragma once

#include <sheaf/ranks.h>

typedef struct MpiModule {
  /* Starts MPI, and fills in the rank, the count and the three collectives. The last two arguments
   * count the ranks of this machine alone. */
  void (*join)(sheaf_ranks *ranks, int32_t *local_rank, int32_t *local_count);
  void (*leave)(void);
  void (*abort)(int exit_status);
} MpiModule;

SHEAF_API extern const MpiModule sheaf_mpi_module;
