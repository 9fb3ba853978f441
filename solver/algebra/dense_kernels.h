#pragma once

#include "backend/declare.h"

/* Between doubles and a vector in the matrix's precision. */
typedef struct VectorCast {
  const double *from;
  double *to;
  void *vector;
  bool is_double;
} VectorCast;
DECLARE_KERNEL(convert_to_vector, VectorCast);
DECLARE_KERNEL(convert_from_vector, VectorCast);
