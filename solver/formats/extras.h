/* What COLMAP and Bundler files hold besides the problem, kept for writing it back. */
#pragma once

#include "formats/buffer.h"
#include "problem/problem.h"

enum { NO_POINT = -1, SENSOR_CAMERA = 0 };

typedef struct Colour {
  uint8_t rgb[3];
} Colour;

/* A rotation as the file gave it, which is written back while the angle-axis stays the same. */
typedef struct GivenRotation {
  double angle_axis[3];
  double numbers[9]; /* a quaternion or a matrix */
} GivenRotation;

typedef struct ColmapCamera {
  int64_t id, width, height;
} ColmapCamera;

typedef struct ColmapImage {
  int64_t id;
  size_t name; /* offset in `names` */
  int64_t first_feature, feature_count;
} ColmapImage;

/* COLMAP's 2D point. */
typedef struct Feature {
  double pixel[2];
  int64_t point_id;
} Feature;

/* A sensor of a rig, or with `data_id` a measurement in a frame. */
typedef struct Sensor {
  int64_t type, id, data_id;
  bool has_pose;
  double pose[7];
} Sensor;

/* A rig or, with `rig_id` and `pose`, a frame. */
typedef struct SensorGroup {
  int64_t id, rig_id;
  double pose[7];
  int64_t image;                      /* the index of a frame's image, or -1 */
  double image_pose[6];               /* that image's pose when it was read */
  int64_t first_sensor, sensor_count; /* in `sensors` */
} SensorGroup;

/* A list is empty where the format has no such thing. */
typedef struct Extras {
  Buffer colours;   /* Colour, by point */
  Buffer keys;      /* int32_t, by observation: the number of its feature within its image */
  Buffer rotations; /* GivenRotation, by pose */
  Buffer cameras;   /* ColmapCamera */
  Buffer images;    /* ColmapImage, by pose */
  Buffer names;     /* strings, end to end */
  Buffer features;  /* Feature */
  Buffer point_ids; /* int64_t, by point */
  Buffer rigs;      /* SensorGroup */
  Buffer frames;    /* SensorGroup */
  Buffer sensors;   /* Sensor */
  bool has_rigs, has_frames;
} Extras;

/* Never NULL. */
const Extras *extras_of(const sheaf_problem *problem);

/* Grey where the file gave none. */
Colour point_colour(const sheaf_problem *problem, int64_t point);

/* The numbers that the file gave for this pose's rotation; NULL if none, or if it has changed. */
const double *unchanged_rotation(const sheaf_problem *problem, int64_t pose);

/* Names an observation in the terms of the problem's file: ids for COLMAP, and else indices. */
void name_observation(const sheaf_problem *problem, int64_t observation, char *name, size_t size);

/* Bundler's mark for an image that it could not place: its pose and focal length are zero. */
bool is_unregistered(const sheaf_arrays *arrays, int64_t pose);
