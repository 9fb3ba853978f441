#include "algebra/sparse_cholesky.h"

#ifdef SHEAF_HAS_CHOLMOD

#include "algebra/lapack.h"

#include "algebra/blas_room.h"

#include <cholmod.h>
#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>

#define FUNCTIONS(EACH)                                                                            \
  EACH(start)                                                                                      \
  EACH(finish)                                                                                     \
  EACH(amd)                                                                                        \
  EACH(analyze_p) EACH(factorize) EACH(rcond) EACH(solve2) EACH(free_factor) EACH(free_dense)

static struct {
// NOLINTNEXTLINE(bugprone-macro-parentheses): `name` is declared here
#define MEMBER(name) __typeof__(cholmod_l_##name) *name;
  FUNCTIONS(MEMBER)
} cholmod;
static char why_not[256];

struct SparseCholesky {
  Backend *backend;
  cholmod_common common;
  cholmod_sparse matrix;
  cholmod_factor *factor;
  cholmod_dense *solution, *scratch[2];
  double *values, *vector; /* on the host; the values only beside a GPU */
};

static void *function_of(void *library, const char *name) {
  void *found = library ? dlsym(library, name) : NULL;
  if (!found && !*why_not) snprintf(why_not, sizeof why_not, "%s", dlerror());
  return found;
}

static void load(void) {
  if (!blas_has_room(why_not, sizeof why_not)) return;
  char file[32];
  snprintf(file, sizeof file, "libcholmod.so.%d", CHOLMOD_MAIN_VERSION);
  void *library = dlopen(file, RTLD_LAZY);
#define LOAD(name) cholmod.name = function_of(library, "cholmod_l_" #name);
  FUNCTIONS(LOAD)
}

bool sparse_cholesky_is_available(void) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, load);
  return !*why_not;
}

static void finish(Backend *backend, void *resource) {
  (void)backend;
  SparseCholesky *self = resource;
  cholmod.free_dense(&self->solution, &self->common);
  for (int i = 0; i < 2; i++) cholmod.free_dense(&self->scratch[i], &self->common);
  cholmod.free_factor(&self->factor, &self->common);
  cholmod.finish(&self->common);
}

/* The lower triangle by rows is CHOLMOD's upper triangle by columns. */
static bool start(SparseCholesky *self, Backend *backend, LowerPattern pattern) {
  if (!sparse_cholesky_is_available())
    backend_fail(backend, SHEAF_UNSUPPORTED,
                 "these options need CHOLMOD, of SuiteSparse, which cannot be loaded: %s", why_not);
  if (backend_failed(backend)) return false;
  *self = (SparseCholesky){.backend = backend,
                           .matrix = {.nrow = pattern.order,
                                      .ncol = pattern.order,
                                      .nzmax = pattern.row_starts[pattern.order],
                                      .p = (void *)pattern.row_starts,
                                      .i = (void *)pattern.columns,
                                      .stype = 1,
                                      .itype = CHOLMOD_LONG,
                                      .xtype = CHOLMOD_PATTERN,
                                      .dtype = CHOLMOD_DOUBLE,
                                      .sorted = true,
                                      .packed = true}};
  cholmod_common *common = &self->common;
  cholmod.start(common);
  common->print = 0;
  common->useGPU = 0;
  common->final_ll = true; /* L D L' would pass an indefinite matrix */
  common->quick_return_if_not_posdef = true;
  common->nmethods = 1;
  return true;
}

static bool check(const SparseCholesky *self, const char *what) {
  const int status = self->common.status;
  if (status == CHOLMOD_OUT_OF_MEMORY || status == CHOLMOD_TOO_LARGE)
    backend_fail(self->backend, SHEAF_OUT_OF_MEMORY,
                 "out of host memory in CHOLMOD's %s, whose factor needs at least %.1f MB; "
                 "linear_solver iterative_schur with preconditioner schur_jacobi needs no factor",
                 what,
                 8e-6 * (self->common.lnz > 0 ? self->common.lnz : (double)self->matrix.nzmax));
  else if (status < CHOLMOD_OK)
    backend_fail(self->backend, SHEAF_UNSUPPORTED, "CHOLMOD's %s failed with status %d", what,
                 status);
  return status >= CHOLMOD_OK;
}

void sparse_ordering(Backend *backend, LowerPattern pattern, int64_t *ordering) {
  SparseCholesky self;
  if (!start(&self, backend, pattern)) return;
  if (pattern.order) cholmod.amd(&self.matrix, NULL, 0, ordering, &self.common);
  check(&self, "ordering");
  finish(backend, &self);
}

SparseCholesky *sparse_cholesky_create(Backend *backend, LowerPattern pattern,
                                       const int64_t *ordering) {
  SparseCholesky *self = backend_host(backend, 1, sizeof *self);
  if (!self || !start(self, backend, pattern)) return NULL;
  backend_defer(backend, finish, self);
  self->vector = backend_host(backend, pattern.order, sizeof(double));
  if (backend_is_device(backend))
    self->values = backend_host(backend, (int64_t)self->matrix.nzmax, sizeof(double));
  if (backend_failed(backend)) return NULL;
  if (!pattern.order) return self;
  self->common.method[0].ordering = ordering ? CHOLMOD_GIVEN : CHOLMOD_AMD;
  self->factor = cholmod.analyze_p(&self->matrix, (int64_t *)ordering, NULL, 0, &self->common);
  if (check(self, "analysis") && !backend_is_device(backend))
    backend_require(backend, self->common.lnz * sizeof(double));
  return backend_failed(backend) ? NULL : self;
}

bool sparse_cholesky_factor(SparseCholesky *self, const double *values) {
  if (!self->factor) return true;
  if (self->values)
    backend_download(self->backend, self->values, values, self->matrix.nzmax * sizeof(double));
  self->matrix.x = self->values ? self->values : (double *)values;
  self->matrix.xtype = CHOLMOD_REAL;
  if (!lapack_enter(self->backend, true)) return false;
  cholmod.factorize(&self->matrix, self->factor, &self->common);
  lapack_leave();
  /* The estimate is 0 after a pivot that is not positive, or not a number. */
  return check(self, "factorisation") && cholmod.rcond(self->factor, &self->common) > 0;
}

void sparse_cholesky_solve(SparseCholesky *self, const double *b, double *x) {
  const size_t order = self->matrix.nrow;
  if (!self->factor) return;
  backend_download(self->backend, self->vector, b, order * sizeof *b);
  cholmod_dense right = {.nrow = order,
                         .ncol = 1,
                         .nzmax = order,
                         .d = order,
                         .x = self->vector,
                         .xtype = CHOLMOD_REAL,
                         .dtype = CHOLMOD_DOUBLE};
  if (!lapack_enter(self->backend, true)) return;
  cholmod.solve2(CHOLMOD_A, self->factor, &right, NULL, &self->solution, NULL, &self->scratch[0],
                 &self->scratch[1], &self->common);
  lapack_leave();
  if (check(self, "solve")) backend_upload(self->backend, x, self->solution->x, order * sizeof *x);
}

#else

static void refuse(Backend *backend) {
  backend_fail(backend, SHEAF_UNSUPPORTED,
               "these options need CHOLMOD, of SuiteSparse, and this build has none");
}

bool sparse_cholesky_is_available(void) { return false; }

void sparse_ordering(Backend *backend, LowerPattern pattern, int64_t *ordering) {
  (void)pattern, (void)ordering;
  refuse(backend);
}

SparseCholesky *sparse_cholesky_create(Backend *backend, LowerPattern pattern,
                                       const int64_t *ordering) {
  (void)pattern, (void)ordering;
  refuse(backend);
  return NULL;
}

bool sparse_cholesky_factor(SparseCholesky *self, const double *values) {
  (void)self, (void)values;
  return false;
}

void sparse_cholesky_solve(SparseCholesky *self, const double *b, double *x) {
  (void)self, (void)b, (void)x;
}

#endif
