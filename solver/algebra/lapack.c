#include "algebra/lapack.h"

#include "algebra/blas_room.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>

static const char FILE_NAME[] = "liblapack.so.3";

static Lapack routines[2];
static bool is_loaded;
static char why_not[256];

/* OpenBLAS's count of threads belongs to the process, so the last user puts it back. */
static int (*get_threads)(void);
static void (*set_threads)(int);
static pthread_mutex_t users_lock = PTHREAD_MUTEX_INITIALIZER;
static int users, threads_before;

static void *routine(void *library, bool is_double, const char *stem) {
  char name[16];
  snprintf(name, sizeof name, "%c%s_", is_double ? 'd' : 's', stem);
  void *found = dlsym(library, name);
  if (!found) snprintf(why_not, sizeof why_not, "%s has no %s", FILE_NAME, name);
  return found;
}

static void load(void) {
  if (!blas_has_room(why_not, sizeof why_not)) return;
  void *library = dlopen(FILE_NAME, RTLD_LAZY);
  if (!library) {
    snprintf(why_not, sizeof why_not, "%s", dlerror());
    return;
  }
  for (int i = 0; i < 2; i++)
    routines[i] = (Lapack){routine(library, i, "potrf"), routine(library, i, "potri"),
                           routine(library, i, "trsm"),  routine(library, i, "syrk"),
                           routine(library, i, "gemm"),  routine(library, i, "trsv")};
  get_threads = dlsym(library, "openblas_get_num_threads");
  set_threads = get_threads ? dlsym(library, "openblas_set_num_threads") : NULL;
  is_loaded = !*why_not;
}

bool lapack_is_available(void) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, load);
  return is_loaded;
}

const Lapack *lapack_enter(Backend *backend, bool is_double) {
  if (backend_failed(backend)) return NULL;
  if (!lapack_is_available()) {
    backend_fail(backend, SHEAF_UNSUPPORTED,
                 "these options need LAPACK, such as OpenBLAS, which cannot be loaded: %s",
                 why_not);
    return NULL;
  }
  pthread_mutex_lock(&users_lock);
  if (!users++ && set_threads) {
    threads_before = get_threads();
    set_threads(1);
  }
  pthread_mutex_unlock(&users_lock);
  return &routines[is_double];
}

void lapack_leave(void) {
  pthread_mutex_lock(&users_lock);
  if (!--users && set_threads) set_threads(threads_before);
  pthread_mutex_unlock(&users_lock);
}
