/* The frozen best known costs f* of datasets/best-costs.tsv. */
#pragma once

#include <stdbool.h>

/* What a cost depends on, spelt as in the run log. NULL means no preparation, the trivial loss and
 * nothing constant. The trivial loss has no scale. */
typedef struct CostKey {
  const char *content_sha256, *preparation, *loss, *constant;
  double loss_scale;
} CostKey;

bool best_known_cost(const CostKey *key, double *cost);
