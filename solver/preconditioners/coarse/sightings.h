/* The observations by point and aggregate. A sighting is all that one aggregate sees of one point,
 * and two sightings of a point, or one with itself, add to the link between their aggregates. */
#pragma once

#include "clustering/graph.h"
#include "schur/trapezoids.h"

/* On the back end. */
typedef struct Sightings {
  int64_t count;
  int32_t aggregates;
  uint32_t *slots;        /* of the observations, sighting by sighting */
  uint32_t *starts;       /* by sighting, and one more: into `slots` */
  uint32_t *points;       /* by sighting, ascending */
  int32_t *seers;         /* by sighting: its aggregate, or `aggregates` for views in none */
  uint32_t *point_starts; /* by point, and one more: its first sighting */
  Trapezoids pairs;
} Sightings;

typedef struct __attribute__((aligned(8))) SightingPair {
  uint32_t row, column;
} SightingPair;

/* On the back end. A link's pairs are cut into batches, which are summed one by one. */
typedef struct Links {
  int64_t count, batches;
  uint32_t batch_length;
  int32_t *rows, *columns; /* by link: its aggregates, with column <= row */
  uint32_t *starts;        /* by link, and one more: its first pair */
  uint32_t *first_batches; /* likewise */
  SightingPair *pairs;
} Links;

/* `seers` is by view, on the back end. */
C_LINKAGE Sightings sightings_create(Backend *backend, const Layout *layout, const int32_t *seers,
                                     int32_t aggregates);
C_LINKAGE void sightings_release(Backend *backend, Sightings sightings);
/* For fewer than 2^32 pairs. */
C_LINKAGE Links links_create(Backend *backend, const Sightings *sightings);
C_LINKAGE void links_release(Backend *backend, Links links);

/* Keys of two numbers, sorted, and cut into groups of equal ones. */
typedef struct SortedKeys {
  int64_t count, groups;
  int low_bits;
  bool is_wide; /* the keys have 64 bits, not 32 */
  void *keys;
  uint32_t *values;
  uint32_t *numbers; /* by key, and one more: the groups that begin before it */
  uint32_t *starts;  /* by group, and one more */
  int32_t *highs, *lows;
} SortedKeys;
DECLARE_KERNEL(flag_new_keys, SortedKeys);   /* by key */
DECLARE_KERNEL(list_key_groups, SortedKeys); /* by key, and one more */

typedef struct KeySightings {
  SortedKeys sorted;
  Layout layout;
  const int32_t *seers;
} KeySightings;
DECLARE_KERNEL(key_sightings, KeySightings); /* by entry */

typedef struct KeyLinks {
  SortedKeys sorted;
  Sightings sightings;
  Links links;
} KeyLinks;
DECLARE_KERNEL(key_links, KeyLinks);          /* by pair */
DECLARE_KERNEL(list_link_pairs, KeyLinks);    /* by pair */
DECLARE_KERNEL(count_link_batches, KeyLinks); /* by link */
