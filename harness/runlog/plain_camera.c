#include "runlog/plain_camera.h"

#include "common/memory.h"

#include <math.h>

static double dot(const double a[3], const double b[3]) {
  return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

PlainPose plain_pose(const double pose[6]) {
  PlainPose result = {{pose[0], pose[1], pose[2]}, {pose[3], pose[4], pose[5]}, 1, 1, 0.5};
  const double angle = sqrt(dot(pose, pose));
  if (angle <= 1e-8) return result;
  result.cosine = cos(angle);
  result.cross_factor = sin(angle) / angle;
  result.axis_factor = (1 - result.cosine) / (angle * angle);
  return result;
}

PlainPose *plain_poses(const sheaf_arrays *arrays) {
  PlainPose *poses = must_allocate(arrays->pose_count, sizeof *poses);
  for (int64_t i = 0; i < arrays->pose_count; i++) poses[i] = plain_pose(arrays->poses + 6 * i);
  return poses;
}

void plain_transform(const PlainPose *pose, const double point[3], double local[3]) {
  const double *w = pose->w, on_axis = pose->axis_factor * dot(w, point);
  const double cross[3] = {w[1] * point[2] - w[2] * point[1], w[2] * point[0] - w[0] * point[2],
                           w[0] * point[1] - w[1] * point[0]};
  for (int i = 0; i < 3; i++)
    local[i] =
        pose->cosine * point[i] + pose->cross_factor * cross[i] + on_axis * w[i] + pose->t[i];
}

static void set_pixel(double pixel[2], double u, double v) { pixel[0] = u, pixel[1] = v; }

/* fx, fy, cx, cy, k1, k2, p1, p2 */
static void project_opencv(const double *k, double x, double y, double pixel[2]) {
  const double r2 = x * x + y * y, radial = 1 + r2 * (k[4] + r2 * k[5]);
  const double u = radial * x + 2 * k[6] * x * y + k[7] * (r2 + 2 * x * x);
  const double v = radial * y + 2 * k[7] * x * y + k[6] * (r2 + 2 * y * y);
  set_pixel(pixel, k[0] * u + k[2], k[1] * v + k[3]);
}

/* fx, fy, cx, cy, k1 to k4: the radius is a polynomial in the angle from the axis. */
static void project_fisheye(const double *k, double x, double y, double pixel[2]) {
  const double radius = hypot(x, y), angle = atan(radius), a2 = angle * angle;
  const double bent = angle * (1 + a2 * (k[4] + a2 * (k[5] + a2 * (k[6] + a2 * k[7]))));
  const double scale = radius > 0 ? bent / radius : 1;
  set_pixel(pixel, k[0] * scale * x + k[2], k[1] * scale * y + k[3]);
}

void plain_project(int32_t model, const double *intrinsics, const double local[3],
                   double pixel[2]) {
  const double *k = intrinsics;
  const double x = local[0] / local[2], y = local[1] / local[2], r2 = x * x + y * y;
  double scale = NAN;
  switch (model) {
  case SHEAF_CAMERA_BAL:
    scale = k[0] * (1 + r2 * (k[1] + r2 * k[2]));
    set_pixel(pixel, -scale * x, -scale * y);
    return;
  case SHEAF_CAMERA_PINHOLE: set_pixel(pixel, k[0] * x + k[2], k[1] * y + k[3]); return;
  case SHEAF_CAMERA_OPENCV: project_opencv(k, x, y, pixel); return;
  case SHEAF_CAMERA_OPENCV_FISHEYE: project_fisheye(k, x, y, pixel); return;
  case SHEAF_CAMERA_SIMPLE_PINHOLE: scale = k[0]; break;
  case SHEAF_CAMERA_SIMPLE_RADIAL: scale = k[0] * (1 + r2 * k[3]); break;
  case SHEAF_CAMERA_RADIAL: scale = k[0] * (1 + r2 * (k[3] + r2 * k[4])); break;
  default: break;
  }
  set_pixel(pixel, scale * x + k[1], scale * y + k[2]);
}

PlainSighting plain_sighting(const sheaf_arrays *arrays, const PlainPose *poses,
                             int64_t observation) {
  const int64_t pose = arrays->observation_poses[observation], camera = arrays->pose_cameras[pose];
  const int64_t point = arrays->observation_points[observation];
  const int32_t model = arrays->camera_models[camera];
  const double *observed = arrays->pixels + 2 * observation;
  double local[3], pixel[2];
  plain_transform(&poses[pose], arrays->points + 3 * point, local);
  plain_project(model, arrays->intrinsics + arrays->intrinsics_stride * camera, local, pixel);
  return (PlainSighting){.residual = {pixel[0] - observed[0], pixel[1] - observed[1]},
                         .depth = model == SHEAF_CAMERA_BAL ? -local[2] : local[2]};
}

/* Inlined, an observation takes half the time. */
__attribute__((flatten)) void plain_squares(const sheaf_arrays *arrays, const PlainPose *poses,
                                            int64_t first, int64_t count, double *squares) {
  for (int64_t i = 0; i < count; i++) {
    const PlainSighting seen = plain_sighting(arrays, poses, first + i);
    squares[i] = seen.residual[0] * seen.residual[0] + seen.residual[1] * seen.residual[1];
  }
}
