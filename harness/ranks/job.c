#include "ranks/job.h"

#include "cli/commands.h"
#include "common/memory.h"
#include "common/message.h"
#include "common/text.h"
#include "ranks/launcher.h"

#include <omp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char *const TRANSPORTS[] = {"auto", "mpi", "nccl"};

/* A process has one MPI_COMM_WORLD. */
static struct {
  const MpiModule *mpi;
  sheaf_ranks ranks;
  int32_t local_rank, local_count;
} job = {.ranks.count = 1, .local_count = 1};

static void abandon(void *user, const sheaf_error *error) {
  (void)user;
  complain("rank %d: %s", job.ranks.rank, error->message);
  job.mpi->abort(EXIT_FAILED);
}

bool job_join(sheaf_error *error) {
  const int64_t launched = launched_ranks();
  if (launched < 2) return true;
  job.mpi = load_mpi_module(error);
  if (!job.mpi) return false;
  job.mpi->join(&job.ranks, &job.local_rank, &job.local_count);
  job.ranks.abandon = abandon;
  if (job.ranks.count == launched) return true;
  job.mpi->leave();
  return set_error(error, SHEAF_UNSUPPORTED,
                   "the launcher started %lld ranks, but MPI counts %d; use the launcher of the "
                   "MPI that Sheaf was built with",
                   (long long)launched, job.ranks.count);
}

int job_leave(int exit_status) {
  if (!job.mpi) return exit_status;
  fflush(stdout);
  if (!job.ranks.broadcast(NULL, &exit_status, sizeof exit_status, 0)) exit_status = EXIT_FAILED;
  job.mpi->leave();
  return exit_status;
}

bool job_leads(void) { return job.ranks.rank == 0; }

bool job_agree(sheaf_error *outcome) { return sheaf_ranks_agree(&job.ranks, outcome) == SHEAF_OK; }

int job_report_error(const sheaf_error *error) {
  return job_leads() ? report_error(error) : EXIT_FAILED;
}

const char *transport_name(sheaf_transport transport) { return TRANSPORTS[transport]; }

bool job_set_transport(const char *name, sheaf_error *error) {
  if (!name) return false;
  for (size_t i = 0; i < COUNT_OF(TRANSPORTS); i++) {
    if (!text_same_name(name, TRANSPORTS[i])) continue;
    job.ranks.transport = (sheaf_transport)i;
    return true;
  }
  return set_error(error, SHEAF_BAD_OPTION, "transport cannot be '%s'; it takes auto, mpi or nccl",
                   name);
}

/* One process goes the ranks' way only if it names a transport. */
static bool is_on_ranks(void) {
  return job.ranks.count > 1 || job.ranks.transport != SHEAF_TRANSPORT_AUTO;
}

bool job_prepare(sheaf_options *options, sheaf_error *error) {
  if (!is_on_ranks()) return true;
  if (sheaf_ranks_check_options(options, error) != SHEAF_OK) return false;

  /* A launcher may have bound the rank to fewer cores than its share. */
  const int cores = (int)sysconf(_SC_NPROCESSORS_ONLN) / job.local_count;
  if (!getenv("OMP_NUM_THREADS") && cores < omp_get_max_threads())
    omp_set_num_threads(cores ? cores : 1);

  if (!job.local_rank || sheaf_options_given(options, "device") ||
      !strcmp(sheaf_options_get(options, "backend"), "cpu") || !sheaf_device_count())
    return true;
  char device[16];
  snprintf(device, sizeof device, "%d", job.local_rank % sheaf_device_count());
  return sheaf_options_set(options, "device", device, error) == SHEAF_OK;
}

sheaf_status job_create_solver(sheaf_problem *problem, const sheaf_options *options,
                               sheaf_solver **solver, sheaf_error *error) {
  return is_on_ranks() ? sheaf_solver_create_on_ranks(problem, options, &job.ranks, solver, error)
                       : sheaf_solver_create(problem, options, solver, error);
}
