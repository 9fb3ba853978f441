/* A model says twice which 2D point shows which 3D point: in the images and in the tracks. The two
 * must agree, with one exception. Some exporters, GTSfM among them, put 0 for every 2D point's
 * index in a track. The images then decide, as they do in COLMAP's own bundle adjuster. */
#include "formats/colmap/reading.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

typedef struct Link {
  int64_t point_id, feature;
} Link;

static int compare_links(const void *left, const void *right) {
  const Link *a = left, *b = right;
  if (a->point_id != b->point_id) return a->point_id < b->point_id ? -1 : 1;
  return (a->feature > b->feature) - (a->feature < b->feature);
}

static void list_links(Reading *reading) {
  const Buffer *features = &reading->draft.extras.features;
  for (int64_t i = 0; i < COUNT(*features, Feature); i++) {
    const Link link = {ITEMS(*features, Feature)[i].point_id, i};
    APPEND(reading->links, link);
  }
  Fields *fields = &reading->fields;
  fields->status = buffer_status(&reading->links, "a model's tracks", fields->window.error);
  if (fields->status == SHEAF_OK)
    qsort(reading->links.bytes, COUNT(reading->links, Link), sizeof(Link), compare_links);
}

/* The image's first feature of this point that no track has named yet, or -1. */
static int64_t search_image(Reading *reading, const ColmapImage *image, int64_t point_id) {
  if (!reading->links.size) list_links(reading);
  if (reading->fields.status != SHEAF_OK) return -1;
  const Link *links = ITEMS(reading->links, Link), first = {point_id, image->first_feature};
  const Link end = {point_id, image->first_feature + image->feature_count};
  const int64_t count = COUNT(reading->links, Link);
  int64_t low = 0;
  for (int64_t high = count; low < high;) {
    const int64_t middle = (low + high) / 2;
    if (compare_links(&links[middle], &first) < 0)
      low = middle + 1;
    else
      high = middle;
  }
  for (; low < count && compare_links(&links[low], &end) < 0; low++)
    if (!ITEMS(reading->tracked, bool)[links[low].feature]) return links[low].feature;
  return -1;
}

static int64_t find_feature(Reading *reading, const ColmapImage *image, int64_t key,
                            int64_t point_id) {
  if (key >= image->feature_count) return -1;
  const int64_t named = image->first_feature + key;
  if (ITEMS(reading->draft.extras.features, Feature)[named].point_id == point_id &&
      !ITEMS(reading->tracked, bool)[named])
    return named;
  return key == 0 ? search_image(reading, image, point_id) : -1;
}

static void refuse_element(Reading *reading, const ColmapImage *image, int64_t key,
                           int64_t point_id) {
  char fault[64] = " twice";
  if (key >= image->feature_count) {
    snprintf(fault, sizeof fault, ", which has only %" PRId64, image->feature_count);
  } else {
    const int64_t owner =
        ITEMS(reading->draft.extras.features, Feature)[image->first_feature + key].point_id;
    if (owner != point_id)
      snprintf(fault, sizeof fault, ", which gives its 3D point as %" PRId64, owner);
  }
  REFUSE(&reading->fields,
         "the track of point %" PRId64 " names 2D point %" PRId64 " of image %" PRId64 "%s",
         point_id, key, image->id, fault);
}

void colmap_read_track_element(Reading *reading, int64_t point_id) {
  const Extras *extras = &reading->draft.extras;
  const int64_t pose = colmap_read_reference(reading, "a track's image id", IMAGES, U32);
  const int64_t key =
      field_integer(&reading->fields, "a track's 2D point index", U32, 0, INT32_MAX);
  if (reading->fields.status != SHEAF_OK) return;
  const ColmapImage *image = ITEMS(extras->images, ColmapImage) + pose;
  const int64_t feature = find_feature(reading, image, key, point_id);
  if (feature < 0) {
    refuse_element(reading, image, key, point_id);
    return;
  }
  ITEMS(reading->tracked, bool)[feature] = true;
  draft_add_observation(&reading->draft, pose, COUNT(extras->point_ids, int64_t), key,
                        ITEMS(extras->features, Feature)[feature].pixel);
}
