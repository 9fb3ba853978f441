#include "layout/layout_kernels.h"
#include "backend/kernel.h"

DEVICE int64_t track_length(const Tracks *tracks, uint32_t problem_point) {
  return tracks->starts[problem_point + 1] - tracks->starts[problem_point];
}

DEVICE int64_t rows_for(int64_t length, int log_lanes) { return ((length - 1) >> log_lanes) + 1; }

SUMMING_KERNEL(list_observations, ITEMS) {
  const int32_t point = received_index(args->points, index);
  if (index && point < received_index(args->points, index - 1)) totals->sum[0] = 1;
  args->keys[index] = (uint32_t)point;
  args->observations[index] = (uint32_t)index;
}

FINISH(list_observations) { *args->is_unsorted = totals->sum[0] > 0; }

/* The order of longer tracks matters little, since a team has few of them. */
KERNEL(key_points, ITEMS) {
  enum { MOST_LOOKS = 32 };
  const Tracks *tracks = &args->tracks;
  const uint32_t *observations = tracks->observations + tracks->starts[index];
  const int64_t length = track_length(tracks, (uint32_t)index);
  uint64_t first = (uint64_t)tracks->layout.views - 1;
  uint64_t last = 0;
  for (int i = 0; i < length && i < MOST_LOOKS; i++) {
    const int32_t pose = received_index(args->observation_poses, observations[i]);
    const uint64_t place = (uint32_t)args->pose_places[pose];
    first = place < first ? place : first;
    last = place > last ? place : last;
  }
  tracks->keys[index] = (uint32_t)((first << args->place_bits | last) >> args->dropped_bits);
}

KERNEL(key_tracks, ITEMS) {
  const int64_t length = track_length(args, args->layout.point_order[index]);
  int log_lanes = 0;
  while (rows_for(length, log_lanes) > args->most_rows && 1 << log_lanes < args->layout.lanes)
    log_lanes++;
  const int64_t track_class = length ? 5 - log_lanes : TRACK_CLASSES - 1;
  const int64_t fewer_rows = (1 << args->row_bits) - 1 - rows_for(length, log_lanes);
  args->keys[index] =
      (uint32_t)(track_class << args->class_shift | (index >> TRACK_WINDOW_BITS) << args->row_bits |
                 (fewer_rows > 0 ? fewer_rows : 0));
}

KERNEL(cut_slices, ITEMS) {
  int track_class = 0;
  while (index >= args->class_slices[track_class + 1]) track_class++;
  Slice slice = {0, 0, 0, 0, (int16_t)(5 - track_class)};
  const int64_t room = args->layout.lanes >> slice.log_lanes;
  const int64_t first =
      args->class_points[track_class] + (index - args->class_slices[track_class]) * room;
  const int64_t left = args->class_points[track_class + 1] - first;
  slice.first_point = (int32_t)first;
  slice.points = (int16_t)(left < room ? left : room);
  for (int track = 0; track < slice.points; track++) {
    const int64_t rows =
        rows_for(track_length(args, args->layout.point_order[first + track]), slice.log_lanes);
    if (rows > slice.rows) slice.rows = (int32_t)rows;
  }
  args->layout.slice[index] = slice;
  args->slice_rows[index] = (uint32_t)slice.rows;
}

KERNEL(place_slices, ITEMS) { args->layout.slice[index].first_row = args->slice_rows[index]; }

/* A sorted point's track may lie anywhere, and takes three reads in a chain to reach. */
DEVICE void expect_tracks(const FillSlots *args, int64_t point) {
  enum { FIRST = 18, SECOND = 12, THIRD = 6 }; /* points ahead */
  const Tracks *tracks = &args->tracks;
  if (point + FIRST >= tracks->layout.points) return;
  const uint32_t *order = tracks->layout.point_order + point;
  expect(tracks->starts + order[FIRST]);
  expect(tracks->observations + tracks->starts[order[SECOND]]);
  const int32_t *poses = (const int32_t *)args->observation_poses.data; /* a CPU packs nothing */
  expect(poses + tracks->observations[tracks->starts[order[THIRD]]]);
}

/* One lane of one slice. Lanes without a track repeat the last one as padding. */
KERNEL(fill_slots, ITEMS) {
  const Layout *layout = &args->tracks.layout;
  const Slice slice = layout->slice[index / layout->lanes];
  const int lane = (int)(index % layout->lanes);
  const bool has_track = lane >> slice.log_lanes < slice.points;
  const int32_t point =
      slice.first_point + (has_track ? lane >> slice.log_lanes : slice.points - 1);
  expect_tracks(args, point);
  const uint32_t problem_point = layout->point_order[point];
  const uint32_t *observations = args->tracks.observations + args->tracks.starts[problem_point];
  const int64_t length = has_track ? track_length(&args->tracks, problem_point) : 0;
  const int64_t first_bin = point / args->bins.window_points * layout->views;
  for (int64_t row = 0; row < slice.rows; row++) {
    const int64_t slot = (slice.first_row + row) * layout->lanes + lane;
    const int64_t rank = (row << slice.log_lanes) + (lane & ((1 << slice.log_lanes) - 1));
    const bool is_real = rank < length;
    const uint32_t observation = observations[is_real ? rank : 0];
    const int32_t view = args->pose_views[received_index(args->observation_poses, observation)];
    layout->slot_views[slot] = is_real ? view : ~view;
    args->slot_observations[slot] = observation;
    args->bins.slot_points[slot] = point;
    args->bins.slot_bins[slot] =
        (uint32_t)(is_real ? first_bin + view : args->bins.windows * layout->views);
  }
}

KERNEL(place_pixels, ITEMS) {
  const uint64_t first = 2UL * args->slot_observations[index];
  const double pixel[2] = {received_number(args->pixels, first),
                           received_number(args->pixels, first + 1)};
  UNROLLED (axis, 2) args->layout.pixels[axis][index] = pixel[axis];
}

KERNEL(find_entry_points, ITEMS) {
  args->layout.entry_points[index] = args->bins.slot_points[args->layout.entry_slots[index]];
}

DEVICE int64_t by_view_first(const CutRuns *args, int64_t bin) {
  const int64_t views = args->layout.views;
  return (views + bin % views) * args->bins.windows + bin / views;
}

KERNEL(count_runs, ITEMS) {
  const Bins *bins = &args->bins;
  const uint32_t entries = bins->starts[index + 1] - bins->starts[index];
  const uint32_t runs = (entries + bins->run_length - 1) / bins->run_length;
  bins->first_runs[index] = runs;
  bins->first_runs[by_view_first(args, index)] = runs;
}

/* Cuts a bin into runs of nearly equal length, in whole rows: the longer ones come first. */
KERNEL(cut_runs, ITEMS) {
  const Layout *layout = &args->layout;
  const Bins *bins = &args->bins;
  const int64_t end = bins->starts[index + 1];
  const int64_t rows = (end - bins->starts[index] + layout->lanes - 1) / layout->lanes;
  const int64_t runs = bins->first_runs[index + 1] - bins->first_runs[index];
  const int64_t least_rows = runs ? rows / runs : 0;
  const uint32_t first_partial =
      bins->first_runs[by_view_first(args, index)] - (uint32_t)layout->runs;
  const int32_t view = (int32_t)(index % layout->views);
  Run *own = layout->run + bins->first_runs[index];
  for (int64_t i = 0, begin = bins->starts[index]; i < runs; i++) {
    const int64_t next = begin + (least_rows + (i < rows - least_rows * runs)) * layout->lanes;
    const Run run = {view, (int32_t)begin, (int32_t)(next < end ? next : end),
                     (int32_t)(first_partial + i)};
    own[i] = run;
    begin = next;
  }
  if (index < layout->views) layout->view_partials[index] = first_partial;
  if (index == 0) layout->view_partials[layout->views] = (uint32_t)layout->runs;
}
