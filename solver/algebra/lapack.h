/* The system's LAPACK and BLAS. They are loaded on first use, since OpenBLAS starts a pool of
 * threads as it loads, and are kept to one thread, since their sums depend on the count. */
#pragma once

#include "backend/backend.h"

/* Fortran's convention: all by address, then the lengths of the strings. Numbers are doubles or
 * floats, as the routine's name says. */
typedef void Potrf(const char *triangle, const int *order, void *a, const int *lda, int *info,
                   size_t);
typedef void Trsm(const char *side, const char *triangle, const char *transpose,
                  const char *diagonal, const int *rows, const int *columns, const void *alpha,
                  const void *a, const int *lda, void *b, const int *ldb, size_t, size_t, size_t,
                  size_t);
typedef void Syrk(const char *triangle, const char *transpose, const int *order, const int *depth,
                  const void *alpha, const void *a, const int *lda, const void *beta, void *c,
                  const int *ldc, size_t, size_t);
typedef void Gemm(const char *transpose_a, const char *transpose_b, const int *rows,
                  const int *columns, const int *depth, const void *alpha, const void *a,
                  const int *lda, const void *b, const int *ldb, const void *beta, void *c,
                  const int *ldc, size_t, size_t);
typedef void Trsv(const char *triangle, const char *transpose, const char *diagonal,
                  const int *order, const void *a, const int *lda, void *x, const int *step, size_t,
                  size_t, size_t);

typedef struct Lapack {
  Potrf *potrf, *potri;
  Trsm *trsm;
  Syrk *syrk;
  Gemm *gemm;
  Trsv *trsv;
} Lapack;

/* Loads it, if that has not happened yet. */
bool lapack_is_available(void);
/* The routines of one precision, on one thread each until lapack_leave. NULL, with nothing to
 * leave, if the back end has failed or now fails for want of LAPACK. */
const Lapack *lapack_enter(Backend *backend, bool is_double);
void lapack_leave(void);
