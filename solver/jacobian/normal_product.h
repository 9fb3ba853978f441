/* J'J x with the recomputed Jacobian. The pass by view is that of S x, so only one pass is new. */
#pragma once

#include "jacobian/recompute.h"

C_LINKAGE void recompute_normal_product(void *state, NormalProduct product);

typedef struct NormalPass {
  Layout layout;
  Linearization at;
  NormalProduct product;
} NormalPass;
DECLARE_PASS(normal_point_pass, NormalPass); /* by slice */
