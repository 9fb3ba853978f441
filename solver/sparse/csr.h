/* A view, or its transpose, in compressed sparse rows.
 *
 * On a GPU cuSPARSE multiplies. Its transposed product adds with atomics, in an order that changes
 * from run to run, so A'x is the plain product of a stored transpose. */
#pragma once

#include "sparse/block_sparse.h"

enum {
  CSR_TRANSPOSE = 1,
  CSR_WIDE = 2 /* 64-bit indices, even where 32 bits would do */
};

/* Where a cell's values go: the permutation, kept by cell. */
typedef struct CsrPlace {
  int64_t first, stride;
} CsrPlace;

typedef struct Csr {
  int64_t rows, columns, non_zeros;
  bool is_transpose, is_wide;
  void *starts, *indices; /* int32_t, or int64_t */
  SparseValues values;

  SparseLines lines; /* of the view: what become the rows */
  int64_t cells;
  const void *source;
  CsrPlace *places; /* NULL where `source` has the layout of `values` */
  void *plan;       /* cuSPARSE's, if that multiplies */
} Csr;

/* Builds the structure. The view must outlive it. */
C_LINKAGE Csr csr_create(Backend *backend, const BlockView *view, int flags);
/* Takes the view's present values. */
C_LINKAGE void csr_refresh(Backend *backend, const Csr *csr);
/* cuSPARSE does not heed `backend->skip`. */
C_LINKAGE void csr_multiply(Backend *backend, const Csr *csr, SparseProduct product);

PORTABLE int64_t csr_index(const Csr *csr, const void *array, int64_t at) {
  return csr->is_wide ? ((const int64_t *)array)[at] : ((const int32_t *)array)[at];
}
