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

/* By the denser half of the row, so that one jump between two clusters counts for nothing. */
DEVICE int64_t points_passed(const int32_t *row, int lanes) {
  const int64_t first = row[lanes / 2 - 1] - row[0];
  const int64_t second = row[lanes - 1] - row[lanes / 2];
  return 2 * (first < second ? first : second);
}

/* Where the piece ends that begins at this entry of the run. */
DEVICE int32_t end_of_piece(const SplitRuns *args, Run run, int32_t begin) {
  const int lanes = args->layout.lanes;
  const int64_t least = (int64_t)LEAST_SPLIT_ROWS * lanes;
  int64_t passed = 0;
  for (int64_t end = (int64_t)begin + lanes; end + least - lanes / 2 <= run.end; end += lanes) {
    passed += points_passed(args->layout.entry_points + end - lanes, lanes);
    if (passed >= args->span && end - begin >= least) return (int32_t)end;
  }
  return run.end;
}

KERNEL(count_pieces, HEAVY_ITEMS) {
  const Run run = args->layout.run[index];
  uint32_t pieces = 0;
  for (int32_t begin = run.begin; begin < run.end; begin = end_of_piece(args, run, begin)) pieces++;
  args->first_partials[run.partial] = pieces;
}

KERNEL(cut_pieces, HEAVY_ITEMS) {
  const Run run = args->layout.run[index];
  Run piece = {run.view, run.begin, 0, (int32_t)args->first_partials[run.partial]};
  for (; piece.begin < run.end; piece.begin = piece.end, piece.partial++) {
    piece.end = end_of_piece(args, run, piece.begin);
    args->pieces[piece.partial] = piece;
  }
}

KERNEL(renumber_partials, ITEMS) {
  args->layout.view_partials[index] = args->first_partials[args->layout.view_partials[index]];
}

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
