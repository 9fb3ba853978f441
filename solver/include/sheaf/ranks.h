/* One solve across several ranks: processes, as a rule, with a GPU each.
 *
 * Every rank passes the same problem and options, and its back end gets all cameras but only a
 * range of the points. The library links no MPI: the caller supplies the collectives.
 */
#ifndef SHEAF_RANKS_H
#define SHEAF_RANKS_H

#include "sheaf.h"

#ifdef __cplusplus
extern "C" {
#endif

/* What sums the cameras' vectors. */
typedef enum sheaf_transport {
  SHEAF_TRANSPORT_AUTO = 0, /* NCCL if every rank has it and a GPU of its own, else the host */
  SHEAF_TRANSPORT_HOST = 1, /* the caller's `sum` */
  SHEAF_TRANSPORT_NCCL = 2,
} sheaf_transport;

/* The collectives work on host memory and return whether they succeeded. They are called on the
 * thread that called the library, in the same order on every rank, and never for a count of 1. */
typedef struct sheaf_ranks {
  int32_t rank, count;
  sheaf_transport transport;
  void *user;
  /* Like MPI_Allreduce in place. Every rank must get the same bits. */
  bool (*sum)(void *user, double *values, size_t count);
  /* Like MPI_Allgather: `all` gets each rank's `bytes`, in order. */
  bool (*gather)(void *user, const void *own, void *all, size_t bytes);
  bool (*broadcast)(void *user, void *data, size_t bytes, int32_t root);
  /* This rank failed while others may be waiting for its part of a sum. Like MPI_Abort, it must
   * end that wait. */
  void (*abandon)(void *user, const sheaf_error *error);
} sheaf_ranks;

/* Refuses, by name, the methods that do not run across ranks. Not collective. */
SHEAF_API sheaf_status sheaf_ranks_check_options(const sheaf_options *options, sheaf_error *error);

/* Collective. If `outcome`, which may not be NULL, holds a failure on any rank, all get that of the
 * first such rank. */
SHEAF_API sheaf_status sheaf_ranks_agree(const sheaf_ranks *ranks, sheaf_error *outcome);

/* Like sheaf_solver_create, but collective, as are sheaf_solver_solve and sheaf_solver_free for
 * this solver. All ranks get the same status and costs, and the whole solution. A callback that
 * stops one rank stops all. The summary's device memory is that of the fullest rank. */
SHEAF_API sheaf_status sheaf_solver_create_on_ranks(sheaf_problem *problem,
                                                    const sheaf_options *options,
                                                    const sheaf_ranks *ranks, sheaf_solver **solver,
                                                    sheaf_error *error);

typedef struct sheaf_share {
  int64_t first_point, point_count, observation_count;
  uint64_t peak_bytes; /* of the back end's memory, which for the CPU is the host's */
  int32_t device;      /* -1 for the CPU */
} sheaf_share;

typedef struct sheaf_ranks_summary {
  int32_t count;
  sheaf_transport transport; /* as used */
  const sheaf_share *shares; /* by rank */
  uint64_t vector_bytes;     /* of one vector of the cameras' unknowns */
  uint64_t sums;             /* all-reduces of the cameras' vectors and blocks, since creation */
  uint64_t summed_bytes;     /* their lengths, added up */
} sheaf_ranks_summary;

/* NULL for a solver that was not created on ranks. */
SHEAF_API const sheaf_ranks_summary *sheaf_solver_ranks(const sheaf_solver *solver);

#ifdef __cplusplus
}
#endif

#endif
