#pragma once

#include "linear/system.h"

typedef struct Diagonal {
  BlockSums sums;
  double *scale, *damping;
  double lambda;
  bool is_scaled;
  Report *report;
} Diagonal;
DECLARE_KERNEL(scale_blocks, Diagonal); /* by entry */
DECLARE_KERNEL(damp_blocks, Diagonal);  /* by entry */
