#include "preconditioners/coarse/sightings.h"

#include "layout/indexing.h"

#include <sys/param.h>

enum { SHORTEST_BATCH = 16, USUAL_BATCHES = 1 << 14 };

static SortedKeys allocate_keys(Backend *backend, int64_t count, int high_bits, int low_bits) {
  const bool is_wide = high_bits + low_bits > 32;
  return (SortedKeys){.count = count,
                      .low_bits = low_bits,
                      .is_wide = is_wide,
                      .keys = backend_allocate(backend, count, is_wide ? 8 : 4),
                      .values = backend_allocate(backend, count, sizeof(uint32_t))};
}

/* Leaves the values, and each group's start and numbers. */
static void group_keys(Backend *backend, SortedKeys *sorted, int high_bits) {
  backend_sort(backend, &sorted->keys, &sorted->values, sorted->count,
               high_bits + sorted->low_bits);
  sorted->numbers = backend_allocate(backend, sorted->count + 1, sizeof(uint32_t));
  flag_new_keys(backend, sorted->count, sorted);
  sorted->groups = backend_scan(backend, sorted->numbers, sorted->count, sizeof(uint32_t));
  sorted->starts = backend_allocate(backend, sorted->groups + 1, sizeof(uint32_t));
  sorted->highs = backend_allocate(backend, sorted->groups, sizeof(int32_t));
  sorted->lows = backend_allocate(backend, sorted->groups, sizeof(int32_t));
  list_key_groups(backend, sorted->count + 1, sorted);
  backend_release(backend, sorted->numbers);
  backend_release(backend, sorted->keys);
}

Sightings sightings_create(Backend *backend, const Layout *layout, const int32_t *seers,
                           int32_t aggregates) {
  const int point_bits = bits_for(layout->points);
  SortedKeys sorted =
      allocate_keys(backend, layout->observations, point_bits, bits_for(aggregates + 1L));
  key_sightings(backend, sorted.count, &(KeySightings){sorted, *layout, seers});
  group_keys(backend, &sorted, point_bits);
  Sightings sightings = {.count = sorted.groups,
                         .aggregates = aggregates,
                         .slots = sorted.values,
                         .starts = sorted.starts,
                         .points = (uint32_t *)sorted.highs,
                         .seers = sorted.lows};
  sightings.point_starts =
      group_starts(backend, sightings.points, sightings.count, 0, layout->points);
  sightings.pairs =
      trapezoids_create(backend, sightings.point_starts, layout->points, NO_HEIGHT_CAP);
  return sightings;
}

void sightings_release(Backend *backend, Sightings sightings) {
  const void *arrays[] = {sightings.pairs.first_cells,
                          sightings.point_starts,
                          sightings.seers,
                          sightings.points,
                          sightings.starts,
                          sightings.slots};
  for (size_t i = 0; i < sizeof arrays / sizeof *arrays; i++) backend_release(backend, arrays[i]);
}

Links links_create(Backend *backend, const Sightings *sightings) {
  const int64_t pairs = sightings->pairs.cells;
  const int bits = bits_for(sightings->aggregates + 1L);
  KeyLinks work = {.sorted = allocate_keys(backend, pairs, bits, bits), .sightings = *sightings};
  key_links(backend, pairs, &work);
  group_keys(backend, &work.sorted, bits);
  const int64_t groups = work.sorted.groups;
  /* The pairs with views of no aggregate have one key, the last. */
  int32_t last_row = 0;
  if (groups && !backend_failed(backend))
    backend_download(backend, &last_row, work.sorted.highs + groups - 1, sizeof last_row);
  work.links = (Links){.count = groups - (groups && last_row == sightings->aggregates),
                       .batch_length = (uint32_t)MAX(SHORTEST_BATCH, pairs / USUAL_BATCHES),
                       .rows = work.sorted.highs,
                       .columns = work.sorted.lows,
                       .starts = work.sorted.starts,
                       .first_batches = backend_allocate(backend, groups + 1, sizeof(uint32_t)),
                       .pairs = backend_allocate(backend, pairs, sizeof(SightingPair))};
  list_link_pairs(backend, pairs, &work);
  count_link_batches(backend, work.links.count, &work);
  work.links.batches =
      backend_scan(backend, work.links.first_batches, work.links.count, sizeof(uint32_t));
  backend_release(backend, work.sorted.values);
  return work.links;
}

void links_release(Backend *backend, Links links) {
  const void *arrays[] = {links.pairs, links.first_batches, links.columns, links.rows,
                          links.starts};
  for (size_t i = 0; i < sizeof arrays / sizeof *arrays; i++) backend_release(backend, arrays[i]);
}
