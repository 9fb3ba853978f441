#pragma once

#include "sparse/csr.h"

typedef struct CsrBuild {
  Csr csr;
  int64_t *block_firsts; /* by block of lines, and one more: its first non-zero */
  int64_t *copy_from;    /* where the view's values start, or -1 if their layout differs */
  size_t value_bytes;
} CsrBuild;

DECLARE_KERNEL(count_csr_values, CsrBuild);   /* by block of lines */
DECLARE_KERNEL(place_csr_cells, CsrBuild);    /* by block of lines */
DECLARE_KERNEL(index_csr_cells, CsrBuild);    /* by cell */
DECLARE_KERNEL(permute_csr_values, CsrBuild); /* by cell */

typedef struct CsrProduct {
  Csr csr;
  SparseProduct product;
} CsrProduct;

DECLARE_PASS(multiply_short_csr_rows, CsrProduct); /* by row */
DECLARE_PASS(multiply_long_csr_rows, CsrProduct);  /* by row */
