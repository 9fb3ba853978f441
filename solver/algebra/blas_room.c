#include "algebra/blas_room.h"

#include <omp.h>
#include <pthread.h>
#include <stdio.h>
#include <sys/mman.h>

enum { MEGABYTES_A_THREAD = 160 };

static size_t megabytes;
static bool has_room;

/* Its own threads take a buffer each, and so do ours that call it. */
static void probe(void) {
  megabytes = MEGABYTES_A_THREAD * (2 * (size_t)omp_get_max_threads() + 1);
  void *room = mmap(NULL, megabytes << 20, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  has_room = room != MAP_FAILED && munmap(room, megabytes << 20) == 0;
}

/* Only once, since LAPACK and CHOLMOD share one OpenBLAS. */
bool blas_has_room(char *why_not, size_t size) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, probe);
  if (!has_room)
    snprintf(why_not, size,
             "its buffers need %zu MB of address space, which `ulimit -v` does not leave; a lower "
             "OMP_NUM_THREADS needs less, and the default linear solver none",
             megabytes);
  return has_room;
}
