#include "backend/kernel.h"
#include "schur/plan.h"

DEVICE bool is_chosen(const BlockChoice *choice, int32_t row, int32_t column) {
  if (!choice->groups || choice->groups[row] == choice->groups[column]) return true;
  const uint64_t link = link_between(choice->groups[row], choice->groups[column]);
  int64_t begin = 0;
  for (int64_t end = choice->link_count; begin < end;) {
    const int64_t middle = (begin + end) / 2;
    if (choice->links[middle] < link)
      begin = middle + 1;
    else
      end = middle;
  }
  return begin < choice->link_count && choice->links[begin] == link;
}

DEVICE void keep_pair(const ListPairs *args, int64_t at, const Cell *cell) {
  const TrackPairs *tracks = &args->tracks;
  const int64_t members[2] = {upper_member(tracks, cell), lower_member(tracks, cell)};
  const int32_t point = cell->row ? (int32_t)cell->segment : ~(int32_t)cell->segment;
  put_pair(&args->keys, at, tracks->views[members[0]], tracks->views[members[1]],
           args->plan.points ? (uint32_t)at : (uint32_t)point);
  if (!args->plan.points) return;
  args->plan.points[at] = point;
  UNROLLED (side, 2) args->plan.slots[side][at] = tracks->slots[members[side]];
}

/* Counts the chosen pairs of one lot, and lists them from `at` on unless that is negative. */
DEVICE int64_t walk_lot(const ListPairs *args, int64_t lot, int64_t at) {
  const TrackPairs *tracks = &args->tracks;
  const int64_t first = lot * tracks->lot;
  int64_t kept = 0;
  Cell cell = cell_at(&tracks->cells, first);
  for (int64_t i = 0; i < tracks->lot && first + i < tracks->cells.cells; i++) {
    if (i) next_cell(&tracks->cells, &cell);
    if (!is_chosen(&args->choice, tracks->views[upper_member(tracks, &cell)],
                   tracks->views[lower_member(tracks, &cell)]))
      continue;
    if (at >= 0) keep_pair(args, at + kept, &cell);
    kept++;
  }
  return kept;
}

KERNEL(count_kept_pairs, HEAVY_ITEMS) { args->first_kept[index] = walk_lot(args, index, -1); }

KERNEL(list_kept_pairs, HEAVY_ITEMS) {
  const int64_t first = args->first_kept ? args->first_kept[index] : index * args->tracks.lot;
  walk_lot(args, index, args->views + first);
}

/* So a view without observations has a block too. The sort leaves the mark first in its block. */
KERNEL(mark_diagonal, ITEMS) {
  put_pair(&args->keys, index, (int32_t)index, (int32_t)index, (uint32_t)index);
}

KERNEL(permute_pairs, ITEMS) { args->to[index] = args->from[args->order[index]]; }

DEVICE int64_t first_real_pair(const DistinctPairs *pairs, int64_t index) {
  return (int64_t)pairs->starts[index] + (pairs->rows[index] == pairs->columns[index]);
}

KERNEL(count_pair_runs, ITEMS) {
  const int64_t count =
      args->view_pairs.starts[index + 1] - first_real_pair(&args->view_pairs, index);
  args->plan.first_runs[index] = count ? (uint32_t)((count - 1) / args->run_length + 1) : 1;
}

KERNEL(cut_pair_runs, ITEMS) {
  const DistinctPairs *pairs = &args->view_pairs;
  const int64_t end = pairs->starts[index + 1];
  int64_t next = first_real_pair(pairs, index);
  for (uint32_t i = args->plan.first_runs[index]; i < args->plan.first_runs[index + 1]; i++) {
    const int64_t last = end - next < args->run_length ? end : next + args->run_length;
    const PairRun run = {
        {pairs->rows[index], pairs->columns[index]}, (uint32_t)next, (uint32_t)last};
    args->plan.run[i] = run;
    next = last;
  }
}

/* Taken either way round, the pair (x, y) adds to the row of x's shared intrinsics: in the column
 * of y, and in that of y's shared intrinsics. */
KERNEL(list_terms, ITEMS) {
  const int32_t views[2] = {args->view_pairs.rows[index], args->view_pairs.columns[index]};
  int64_t count = 0;
  UNROLLED (side, 2) {
    const int32_t row = args->owners[views[side]];
    if (row == views[side] || (side && views[0] == views[1])) continue;
    const int32_t columns[2] = {views[!side], args->owners[views[!side]]};
    UNROLLED (i, 2) {
      if (i && (columns[1] == columns[0] || columns[1] > row)) continue;
      if (!is_chosen(&args->choice, row, columns[i])) continue;
      if (args->keys.values)
        put_pair(&args->keys, args->first_terms[index] + count, row, columns[i],
                 (uint32_t)(2 * index + side));
      count++;
    }
  }
  if (!args->keys.values) args->first_terms[index] = count;
}
