/* The state of reading one model. Files come in the order of ColmapFile, so that each id can be
 * looked up at the place that uses it. */
#pragma once

#include "formats/colmap/colmap.h"
#include "formats/colmap/fields.h"
#include "formats/draft.h"

typedef struct IdEntry {
  int64_t id, index;
  Place place;
} IdEntry;

typedef struct Reading {
  Fields fields;
  ColmapFile file;
  Draft draft;
  Buffer ids[COLMAP_FILES]; /* IdEntry, sorted once their file has been read */
  Buffer feature_places;    /* Place, by image */
  Buffer tracked;           /* bool, by feature: whether a track has named it */
  Buffer links;             /* the features by their point, once a track has needed a search */
} Reading;

/* Reads the id of a new record of the present file. */
int64_t colmap_read_new_id(Reading *reading, const char *what);

/* Reads the id of a record of an earlier file, and returns that record's index, or -1. */
int64_t colmap_read_reference(Reading *reading, const char *what, ColmapFile file, Width width);

/* One record each. */
void colmap_read_camera(Reading *reading);
void colmap_read_image(Reading *reading);
void colmap_read_point(Reading *reading);
void colmap_read_rig(Reading *reading);
void colmap_read_frame(Reading *reading);

void colmap_read_track_element(Reading *reading, int64_t point_id);

const char *sensor_type_name(int64_t type);
