/* The radius, which is the inverse of the damping. */
#pragma once

#include "options/settings.h"

typedef struct TrustRegion {
  double radius;
  double ceiling; /* past which the arithmetic cannot tell the damping from rounding */
  double most_growth;
  double next_shrink;
} TrustRegion;

TrustRegion trust_region_start(const Settings *settings);
/* After a step whose real decrease was `ratio` times the model's. */
void trust_region_accept(TrustRegion *region, double ratio);
/* The radius after a step that did about as well as the model, or better. Most do. */
double trust_region_after_success(TrustRegion region);
void trust_region_reject(TrustRegion *region);
/* After a linear system that rounding made indefinite. */
void trust_region_retreat(TrustRegion *region);
