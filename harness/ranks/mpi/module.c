/* MPI's default handler of errors ends the whole job with a message. */
#include "ranks/module.h"

#include <mpi.h>

/* MPI counts in ints. */
enum { LONGEST_MESSAGE = 1 << 30 };

static int piece_of(size_t left) { return left < LONGEST_MESSAGE ? (int)left : LONGEST_MESSAGE; }

static bool sum(void *user, double *values, size_t count) {
  (void)user;
  for (size_t done = 0; done < count; done += LONGEST_MESSAGE)
    if (MPI_Allreduce(MPI_IN_PLACE, values + done, piece_of(count - done), MPI_DOUBLE, MPI_SUM,
                      MPI_COMM_WORLD) != MPI_SUCCESS)
      return false;
  return true;
}

static bool gather(void *user, const void *own, void *all, size_t bytes) {
  (void)user;
  return MPI_Allgather(own, (int)bytes, MPI_BYTE, all, (int)bytes, MPI_BYTE, MPI_COMM_WORLD) ==
         MPI_SUCCESS;
}

static bool broadcast(void *user, void *data, size_t bytes, int32_t root) {
  (void)user;
  for (size_t done = 0; done < bytes; done += LONGEST_MESSAGE)
    if (MPI_Bcast((char *)data + done, piece_of(bytes - done), MPI_BYTE, root, MPI_COMM_WORLD) !=
        MPI_SUCCESS)
      return false;
  return true;
}

static void join(sheaf_ranks *ranks, int32_t *local_rank, int32_t *local_count) {
  int provided = 0;
  MPI_Init_thread(NULL, NULL, MPI_THREAD_FUNNELED, &provided);
  MPI_Comm_rank(MPI_COMM_WORLD, &ranks->rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks->count);
  ranks->sum = sum;
  ranks->gather = gather;
  ranks->broadcast = broadcast;

  MPI_Comm machine;
  MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &machine);
  MPI_Comm_rank(machine, local_rank);
  MPI_Comm_size(machine, local_count);
  MPI_Comm_free(&machine);
}

static void leave(void) { MPI_Finalize(); }

static void abort_job(int exit_status) { MPI_Abort(MPI_COMM_WORLD, exit_status); }

const MpiModule sheaf_mpi_module = {join, leave, abort_job};
