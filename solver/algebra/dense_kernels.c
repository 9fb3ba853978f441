#include "algebra/dense_kernels.h"
#include "backend/kernel.h"

KERNEL(convert_to_vector, ITEMS) {
  if (args->is_double)
    ((double *)args->vector)[index] = args->from[index];
  else
    ((float *)args->vector)[index] = (float)args->from[index];
}

KERNEL(convert_from_vector, ITEMS) {
  args->to[index] = args->is_double ? ((const double *)args->vector)[index]
                                    : ((const float *)args->vector)[index];
}
