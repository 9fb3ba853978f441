#include "backend/kernel.h"
#include "backend/peak.h"

KERNEL(multiply_and_add, TEAMS) {
  const Reals factor = splat((Real)args->factor);
  Reals chains[PEAK_CHAINS];
  UNROLLED (i, PEAK_CHAINS) chains[i] = splat((Real)(index + i));
  for (int round = 0; round < PEAK_ROUNDS; round++)
    UNROLLED (i, PEAK_CHAINS) chains[i] = chains[i] * factor + factor;
  UNROLLED (i, PEAK_CHAINS - 1) chains[0] += chains[i + 1];
  const double sum = team_sum64(widen(chains[0]));
  if (is_first_lane()) args->results[index] = sum;
}
