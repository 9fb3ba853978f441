#include "formats/orientation.h"

#include <math.h>

/* Neither underflows nor overflows on the way. */
double length_of(const double v[3]) { return hypot(hypot(v[0], v[1]), v[2]); }

void quaternion_from_angle_axis(const double angle_axis[3], double quaternion[4]) {
  const double half[3] = {angle_axis[0] / 2, angle_axis[1] / 2, angle_axis[2] / 2};
  const double angle = length_of(half), scale = angle > 0 ? sin(angle) / angle : 1;
  quaternion[0] = cos(angle);
  for (int i = 0; i < 3; i++) quaternion[1 + i] = scale * half[i];
}

void angle_axis_from_quaternion(const double quaternion[4], double angle_axis[3]) {
  const double sine = length_of(quaternion + 1);
  const double angle = copysign(2 * atan2(sine, fabs(quaternion[0])), quaternion[0]);
  for (int i = 0; i < 3; i++) angle_axis[i] = sine > 0 ? angle * (quaternion[1 + i] / sine) : 0;
}

void matrix_from_angle_axis(const double angle_axis[3], double matrix[9]) {
  double q[4];
  quaternion_from_angle_axis(angle_axis, q);
  const double *v = q + 1;
  for (int i = 0; i < 3; i++) {
    const int j = (i + 1) % 3, k = (i + 2) % 3;
    matrix[3 * i + i] = 1 - 2 * (v[j] * v[j] + v[k] * v[k]);
    matrix[3 * i + j] = 2 * (v[i] * v[j] - q[0] * v[k]);
    matrix[3 * j + i] = 2 * (v[i] * v[j] + q[0] * v[k]);
  }
}

/* Each row of 4 q q^T is a multiple of q, and linear in the matrix. The row with the largest
 * diagonal suffers no cancellation. */
void angle_axis_from_matrix(const double matrix[9], double angle_axis[3]) {
  const double *m = matrix;
  const double rows[4][4] = {
      {1 + m[0] + m[4] + m[8], m[7] - m[5], m[2] - m[6], m[3] - m[1]},
      {m[7] - m[5], 1 + m[0] - m[4] - m[8], m[1] + m[3], m[2] + m[6]},
      {m[2] - m[6], m[1] + m[3], 1 - m[0] + m[4] - m[8], m[5] + m[7]},
      {m[3] - m[1], m[2] + m[6], m[5] + m[7], 1 - m[0] - m[4] + m[8]},
  };
  int best = 0;
  for (int i = 1; i < 4; i++)
    if (rows[i][i] > rows[best][best]) best = i;
  angle_axis_from_quaternion(rows[best], angle_axis);
}

void turn_pose_over(const double pose[6], double turned[6]) {
  double q[4];
  quaternion_from_angle_axis(pose, q);
  angle_axis_from_quaternion((const double[4]){-q[1], q[0], -q[3], q[2]}, turned); /* i q */
  turned[3] = pose[3];
  turned[4] = -pose[4];
  turned[5] = -pose[5];
}
