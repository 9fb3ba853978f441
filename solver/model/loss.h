/* Robust losses, as Ceres Solver defines them. */
#pragma once

#include "backend/declare.h"
#include "options/settings.h"

#include <math.h>

typedef struct Loss {
  int kind;
  double scale;
} Loss;

/* rho(s) for the squared residual s. `weight` gets the root of rho'(s), which scales the residual
 * and its Jacobian. */
PORTABLE double apply_loss(Loss loss, double square, double *weight) {
  const double relative = square / (loss.scale * loss.scale);
  double value = square;
  double slope = 1;
  if (loss.kind == LOSS_HUBER && relative > 1) {
    slope = 1 / sqrt(relative);
    value = square * slope * (2 - slope);
  } else if (loss.kind == LOSS_SOFT_L1) {
    const double root = sqrt(1 + relative);
    slope = 1 / root;
    value = 2 * square / (root + 1);
  } else if (loss.kind == LOSS_CAUCHY) {
    slope = 1 / (1 + relative);
    value = loss.scale * loss.scale * log1p(relative);
  }
  *weight = sqrt(slope);
  return value;
}
