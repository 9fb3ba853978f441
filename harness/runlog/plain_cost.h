/* The harness's own fp64 evaluation, which shares no code with the solver that it checks. */
#pragma once

#include <sheaf/sheaf.h>

typedef enum PlainLossKind {
  PLAIN_TRIVIAL,
  PLAIN_HUBER,
  PLAIN_SOFT_L1,
  PLAIN_CAUCHY
} PlainLossKind;

/* {0} is no loss. */
typedef struct PlainLoss {
  PlainLossKind kind;
  double scale;
} PlainLoss;

/* By the values of the options `loss` and `loss_scale`. False for an unknown name. */
bool plain_loss_named(const char *name, double scale, PlainLoss *loss);

/* Half the sum of the losses; the same bits for any number of threads. */
double plain_cost(const sheaf_arrays *arrays, PlainLoss loss);

/* Of the distances in pixels between projection and observation, without any loss. */
typedef struct PixelErrors {
  double rms, median;
} PixelErrors;

/* plain_cost, and the errors from the same pass. Without memory for it the median is NaN, so that a
 * finished solve is not lost to its statistics. */
double plain_cost_and_errors(const sheaf_arrays *arrays, PlainLoss loss, PixelErrors *errors);

/* Whether a solver's final cost differs from plain_cost's by more than rounding explains. */
bool costs_mismatch(double reported, double verified);
