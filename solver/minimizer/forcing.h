/* The forcing sequence: each step's tolerance for the linear solver. */
#pragma once

#include "options/settings.h"

#include <math.h>

/* `before` counts the linear iterations of the last step, and is 0 at the first. A step's fixed
 * work costs about six iterations. So it pays to tighten the first solve, which the
 * largest gains would end early, and one after a short solve; and to loosen one after a long one.
 */
static inline double forcing_tolerance(const Settings *settings, int32_t before) {
  if (settings->forcing != FORCING_ADAPTIVE) return settings->eta;
  return settings->eta * (before ? fmin(fmax(before / 10.0, 0.5), 2) : 0.05);
}
