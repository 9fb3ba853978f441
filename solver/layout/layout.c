#include "layout/layout.h"

#include "layout/indexing.h"
#include "layout/layout_kernels.h"

static int64_t clamped(int64_t value, int64_t lowest, int64_t highest) {
  return value < lowest ? lowest : value > highest ? highest : value;
}

/* A small problem spreads its tracks over more lanes, to fill the GPU. */
static int32_t most_rows(const Backend *backend, int64_t observations) {
  return backend_is_device(backend) ? (int32_t)clamped(2 + (observations >> 16), 2, 16) : 32;
}

/* A long run saves partial sums, but a GPU waits for its last ones. Up to four rows, it is quicker
 * for its warps to have one run each. */
static int32_t run_length(const Backend *backend, int64_t observations) {
  const int64_t least = clamped(observations >> 11, 64, 128);
  const int64_t most = clamped(observations >> 14, 512, 1024);
  const int64_t length = backend_is_device(backend) ? clamped(observations >> 12, least, most)
                                                    : clamped(observations >> 8, 64, 1024);
  return (int32_t)(length / 32 * 32);
}

static Bins plan_bins(const Backend *backend, const Layout *layout) {
  const bool on_device = backend_is_device(backend);
  const double least_mean_bin = on_device ? 256 : 64; /* a shorter one leaves lanes idle */
  const double points_per_entry = (double)layout->points / ((double)layout->observations + 1);
  const int64_t window =
      clamped((int64_t)(least_mean_bin * (double)layout->views * points_per_entry),
              on_device ? 1 << 20 : 1 << 15, INT32_MAX);
  return (Bins){.window_points = window,
                .windows = layout->points / window + 1,
                .run_length = run_length(backend, layout->observations)};
}

/* Points with like views go side by side, unless they are so few that any order stays cached. */
static uint32_t *order_points(Tracks *tracks, Backend *backend, Received poses,
                              const int32_t *places) {
  enum { FEW_POINTS = 1 << 16, KEY_BITS = 32 };
  const int64_t count = tracks->layout.all_points;
  if (count <= FEW_POINTS) return sort_indices(backend, &tracks->keys, count, 0);
  const int place_bits = bits_for(tracks->layout.views);
  const int bits = 2 * place_bits;
  const int dropped_bits = bits > KEY_BITS ? bits - KEY_BITS : 0;
  key_points(backend, count, &(KeyPoints){*tracks, poses, places, place_bits, dropped_bits});
  return sort_indices(backend, &tracks->keys, count, bits - dropped_bits);
}

static void find_tracks(Tracks *tracks, Backend *backend, const Parcel *points) {
  const int64_t count = tracks->layout.observations;
  ListObservations list = {.keys = backend_allocate(backend, count, sizeof(uint32_t)),
                           .observations = backend_allocate(backend, count, sizeof(uint32_t)),
                           .is_unsorted = backend_allocate(backend, 1, sizeof(bool))};
  bool is_unsorted = false;
  list.points = receive_parcel(backend, points);
  list_observations(backend, count, &list);
  backend_download(backend, &is_unsorted, list.is_unsorted, sizeof is_unsorted);
  backend_release(backend, list.is_unsorted);
  release_received(backend, list.points);
  if (is_unsorted)
    sort_by_keys(backend, &list.keys, &list.observations, count,
                 bits_for(tracks->layout.all_points));
  tracks->observations = list.observations;
  tracks->starts = group_starts(backend, list.keys, count, 0, tracks->layout.all_points);
  backend_release(backend, list.keys);
}

/* A short key saves passes of the sort. Longer tracks than it can tell apart stay unsorted. */
static int row_bits_for(const Tracks *tracks) {
  const int64_t longest = tracks->layout.views / tracks->layout.lanes + 1;
  return bits_for(clamped(longest, tracks->most_rows, (1 << MOST_ROW_BITS) - 1) + 1);
}

static void order_tracks(Tracks *tracks, Backend *backend, Received poses,
                         const int32_t *pose_places) {
  Layout *layout = &tracks->layout;
  tracks->keys = backend_allocate(backend, layout->all_points, sizeof *tracks->keys);
  layout->point_order = order_points(tracks, backend, poses, pose_places);
  tracks->row_bits = row_bits_for(tracks);
  tracks->class_shift = tracks->row_bits + bits_for((layout->all_points >> TRACK_WINDOW_BITS) + 1);
  key_tracks(backend, layout->all_points, tracks);
  sort_by_keys(backend, &tracks->keys, &layout->point_order, layout->all_points,
               tracks->class_shift + bits_for(TRACK_CLASSES));
  const uint32_t *classes =
      group_starts(backend, tracks->keys, layout->all_points, tracks->class_shift, TRACK_CLASSES);
  backend_download(backend, tracks->class_points, classes, sizeof tracks->class_points);
  backend_release(backend, classes);
  backend_release(backend, tracks->keys);
  layout->points = tracks->class_points[TRACK_CLASSES - 1];
}

static void slice_tracks(Tracks *tracks, Backend *backend) {
  Layout *layout = &tracks->layout;
  for (int i = 0; i < TRACK_CLASSES - 1; i++) {
    const int64_t lanes = (int64_t)(tracks->class_points[i + 1] - tracks->class_points[i])
                          << (5 - i);
    layout->slices += (lanes + layout->lanes - 1) / layout->lanes;
    tracks->class_slices[i + 1] = (uint32_t)layout->slices;
  }
  layout->slice = backend_allocate(backend, layout->slices, sizeof *layout->slice);
  tracks->slice_rows = backend_allocate(backend, layout->slices + 1, sizeof *tracks->slice_rows);
  cut_slices(backend, layout->slices, tracks);
  layout->slots =
      layout->lanes * backend_scan(backend, tracks->slice_rows, layout->slices, sizeof(uint32_t));
  place_slices(backend, layout->slices, tracks);
  backend_release(backend, tracks->slice_rows);
  if (layout->slots > UINT32_MAX)
    backend_fail(backend, SHEAF_UNSUPPORTED,
                 "the observations take %lld places with their padding, and the limit is %u",
                 (long long)layout->slots, UINT32_MAX);
}

static Bins fill_tracks(Tracks *tracks, Backend *backend, Observed *observed, Received poses,
                        const int32_t *pose_views) {
  Layout *layout = &tracks->layout;
  Bins bins = plan_bins(backend, layout);
  layout->slot_views = backend_allocate(backend, layout->slots, sizeof(int32_t));
  observed->by_slot = backend_allocate(backend, layout->slots, sizeof(uint32_t));
  bins.slot_bins = backend_allocate(backend, layout->slots, sizeof(uint32_t));
  bins.slot_points = backend_allocate(backend, layout->slots, sizeof(int32_t));
  fill_slots(backend, layout->slices * layout->lanes,
             &(FillSlots){*tracks, bins, poses, pose_views, observed->by_slot});
  release_received(backend, poses);
  backend_release(backend, tracks->starts);
  backend_release(backend, tracks->observations);
  return bins;
}

static void order_by_view(Layout *layout, Backend *backend, Bins bins) {
  const int64_t count = bins.windows * layout->views;
  layout->entry_slots = sort_indices(backend, &bins.slot_bins, layout->slots, bits_for(count + 1));
  bins.starts = group_starts(backend, bins.slot_bins, layout->observations, 0, count);
  layout->entry_points = (int32_t *)bins.slot_bins; /* whose work is done */
  find_entry_points(backend, layout->observations, &(CutRuns){*layout, bins});
  backend_release(backend, bins.slot_points);

  bins.first_runs = backend_allocate(backend, 2 * count + 1, sizeof(uint32_t));
  count_runs(backend, count, &(CutRuns){*layout, bins});
  layout->runs = backend_scan(backend, bins.first_runs, 2 * count, sizeof(uint32_t)) / 2;
  layout->run = backend_allocate(backend, layout->runs, sizeof *layout->run);
  layout->view_partials = backend_zeros(backend, layout->views + 1, sizeof(uint32_t));
  cut_runs(backend, count, &(CutRuns){*layout, bins});
  backend_release(backend, bins.starts);
  backend_release(backend, bins.first_runs);
}

void layout_create(Layout *layout, Backend *backend, const sheaf_arrays *arrays, Observed *observed,
                   PoseNumbers numbers) {
  Tracks tracks = {.layout = {.views = arrays->pose_count,
                              .observations = arrays->observation_count,
                              .all_points = arrays->point_count,
                              .lanes = backend->lanes},
                   .most_rows = most_rows(backend, arrays->observation_count)};
  find_tracks(&tracks, backend, observed->points);
  const Received poses = receive_parcel(backend, observed->poses);
  order_tracks(&tracks, backend, poses, numbers.places);
  slice_tracks(&tracks, backend);
  const Bins bins = fill_tracks(&tracks, backend, observed, poses, numbers.views);
  *layout = tracks.layout;
  order_by_view(layout, backend, bins);
}

void layout_take_pixels(Layout *layout, Backend *backend, const Observed *observed) {
  for (int axis = 0; axis < 2; axis++)
    layout->pixels[axis] = backend_allocate(backend, layout->slots, sizeof(double));
  const Received pixels = receive_parcel(backend, observed->pixels);
  place_pixels(backend, layout->slots, &(PlacePixels){*layout, observed->by_slot, pixels});
  release_received(backend, pixels);
  backend_release(backend, observed->by_slot);
}
