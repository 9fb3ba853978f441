#include "minimizer/trust_region.h"

#include <math.h>

TrustRegion trust_region_start(const Settings *settings) {
  const bool as_ceres = settings->preset == PRESET_CERES;
  const double ceiling = settings->precision != PRECISION_FP64 ? 1e8 : as_ceres ? 1e16 : 1e12;
  return (TrustRegion){.radius = fmin(settings->initial_trust_region_radius, ceiling),
                       .ceiling = ceiling,
                       .most_growth = as_ceres ? 3 : 10,
                       .next_shrink = 2};
}

/* Nielsen's rule. */
void trust_region_accept(TrustRegion *region, double ratio) {
  const double divisor = fmax(1 / region->most_growth, 1 - pow(2 * ratio - 1, 3));
  region->radius = fmin(region->radius / divisor, region->ceiling);
  region->next_shrink = 2;
}

double trust_region_after_success(TrustRegion region) {
  trust_region_accept(&region, 1);
  return region.radius;
}

void trust_region_reject(TrustRegion *region) {
  region->radius /= region->next_shrink;
  region->next_shrink *= 2;
}

void trust_region_retreat(TrustRegion *region) {
  region->radius /= 4;
  region->ceiling = fmin(region->ceiling, fmax(region->radius, 1e4));
}
