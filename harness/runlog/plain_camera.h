/* The harness's own camera maths: the textbook formulas, in fp64. */
#pragma once

#include <sheaf/sheaf.h>

/* A pose with the three factors of Rodrigues's formula, for an angle a = |w|:
 * R X = cos(a) X + sin(a) / a  w x X + (1 - cos(a)) / a^2  (w . X) w. */
typedef struct PlainPose {
  double w[3], t[3];
  double cosine, cross_factor, axis_factor;
} PlainPose;

PlainPose plain_pose(const double pose[6]);
/* One for each of a problem's poses; the caller frees them. */
PlainPose *plain_poses(const sheaf_arrays *arrays);

/* R X + t */
void plain_transform(const PlainPose *pose, const double point[3], double local[3]);
void plain_project(int32_t model, const double *intrinsics, const double local[3], double pixel[2]);

/* An observed point as its camera has it. */
typedef struct PlainSighting {
  double residual[2]; /* projection minus observation */
  double depth;       /* negative behind the camera */
} PlainSighting;

PlainSighting plain_sighting(const sheaf_arrays *arrays, const PlainPose *poses,
                             int64_t observation);
/* The squared residuals of `count` observations from `first` on. */
void plain_squares(const sheaf_arrays *arrays, const PlainPose *poses, int64_t first, int64_t count,
                   double *squares);
