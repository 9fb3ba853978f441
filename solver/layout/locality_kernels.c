#include "backend/kernel.h"
#include "layout/locality.h"

/* A run goes through its points slice by slice, so it seldom returns to a stretch. */
SUMMING_KERNEL(count_visits, ITEMS) {
  const Run run = args->layout.run[index / args->layout.lanes];
  const int32_t *points = args->layout.entry_points;
  for (int64_t entry = run.begin + index % args->layout.lanes; entry < run.end;
       entry += args->layout.lanes)
    totals->sum[0] +=
        entry == run.begin || points[entry] >> STRETCH_BITS != points[entry - 1] >> STRETCH_BITS;
}

FINISH(count_visits) { *args->visits = totals->sum[0]; }

/* A Morton code of the mean point in each part of the run. */
KERNEL(key_runs, ITEMS) {
  enum { SAMPLES = 4 };
  const Run run = args->layout.run[index];
  const int32_t *points = args->layout.entry_points + run.begin;
  uint32_t key = 0;
  UNROLLED (part, RUN_KEY_PARTS) {
    int64_t sum = 0;
    UNROLLED (i, SAMPLES)
      sum += points[(run.end - run.begin) * (2 * (part * SAMPLES + i) + 1) /
                    (2 * SAMPLES * RUN_KEY_PARTS)];
    const uint32_t place = (uint32_t)((sum << RUN_KEY_BITS) / (SAMPLES * args->layout.points));
    UNROLLED (bit, RUN_KEY_BITS)
      key |= (place >> bit & 1) << ((bit + 1) * RUN_KEY_PARTS - 1 - part);
  }
  args->keys[index] = key;
}

KERNEL(move_runs, ITEMS) { args->sorted[index] = args->layout.run[args->order[index]]; }
