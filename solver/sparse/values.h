/* The numbers of a sparse matrix. Arithmetic on them is in Real, however they are stored. */
#pragma once

#include "support/bf16.h"

typedef struct SparseValues {
  void *data; /* Real, or Bf16 */
  bool is_bf16;
} SparseValues;

static inline size_t sparse_value_bytes(const Backend *backend, bool is_bf16) {
  return is_bf16 ? sizeof(Bf16) : backend_real_bytes(backend);
}

/* y = A x, or y += A x, for vectors of Real. */
typedef struct SparseProduct {
  const void *x;
  void *y;
  bool adds;
} SparseProduct;

#ifdef KERNEL_VARIANT
DEVICE Real sparse_value(SparseValues values, int64_t at) {
  if (!REAL_IS_DOUBLE && values.is_bf16) return from_bf16(((const Bf16 *)values.data)[at]);
  return ((const Real *)values.data)[at];
}

/* For a constant `count`. */
DEVICE void load_sparse_values(SparseValues values, int64_t at, int count, Real *out) {
  if (!REAL_IS_DOUBLE && values.is_bf16)
    UNROLLED (i, count) out[i] = from_bf16(((const Bf16 *)values.data)[at + i]);
  else
    UNROLLED (i, count) out[i] = ((const Real *)values.data)[at + i];
}

DEVICE void store_sparse_value(SparseValues values, int64_t at, Real value) {
  if (!REAL_IS_DOUBLE && values.is_bf16)
    ((Bf16 *)values.data)[at] = to_bf16((float)value);
  else
    ((Real *)values.data)[at] = value;
}

DEVICE void store_product_entry(const SparseProduct *product, int64_t at, Real sum) {
  Real *y = (Real *)product->y + at;
  *y = product->adds ? *y + sum : sum;
}
#endif
