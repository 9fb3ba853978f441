#include "algebra/blas_room.h"

#include <omp.h>
#include <stdio.h>
#include <sys/mman.h>

enum { MEGABYTES_A_THREAD = 160 };

/* Its own threads take a buffer each, and so do ours that call it. */
bool blas_has_room(char *why_not, size_t size) {
  const size_t megabytes = MEGABYTES_A_THREAD * (2 * (size_t)omp_get_num_procs() + 1);
  void *room = mmap(NULL, megabytes << 20, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (room != MAP_FAILED) return munmap(room, megabytes << 20) == 0;
  snprintf(why_not, size,
           "its buffers need %zu MB more address space than `ulimit -v` leaves; the default linear "
           "solver needs none",
           megabytes);
  return false;
}
