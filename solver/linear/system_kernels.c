#include "linear/system_kernels.h"
#include "backend/kernel.h"

KERNEL(scale_blocks, ITEMS) { args->scale[index] /= 1 + sqrt(args->sums.diagonal[index]); }

SUMMING_KERNEL(damp_blocks, ITEMS) {
  const BlockSums *sums = &args->sums;
  damp_entry(args, index, sums->diagonal[index], sums->rhs[index], sums->gradient[index], totals);
}

FINISH(damp_blocks) { report_gradient(args, totals); }
