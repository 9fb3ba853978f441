#include "backend/kernel.h"

#include "sparse/csr_kernels.h"

DEVICE Real csr_term(const CsrProduct *args, int64_t at) {
  const Csr *csr = &args->csr;
  return sparse_value(csr->values, at) *
         ((const Real *)args->product.x)[csr_index(csr, csr->indices, at)];
}

KERNEL(multiply_short_csr_rows, ITEMS) {
  const Csr *csr = &args->csr;
  const int64_t end = csr_index(csr, csr->starts, index + 1);
  Real sum = 0;
  for (int64_t k = csr_index(csr, csr->starts, index); k < end; k++) sum += csr_term(args, k);
  store_product_entry(&args->product, index, sum);
}

KERNEL(multiply_long_csr_rows, TEAMS) {
  const Csr *csr = &args->csr;
  const int64_t end = csr_index(csr, csr->starts, index + 1);
  const Indices lanes = lane_numbers();
  Reals sums = splat(0);
  for (int64_t first = csr_index(csr, csr->starts, index); first < end; first += LANES)
    EACH_LANE (lane)
      if (first + LANE(lanes, lane) < end)
        LANE(sums, lane) += csr_term(args, first + LANE(lanes, lane));
  const double sum = team_sum64(widen(sums));
  if (is_first_lane()) store_product_entry(&args->product, index, (Real)sum);
}
