/* The files' ways to write a rotation. Quaternions are w, x, y, z, and matrices go row by row. */
#pragma once

void quaternion_from_angle_axis(const double angle_axis[3], double quaternion[4]);
/* Any length but zero will do. The angle comes out in [0, pi]. */
void angle_axis_from_quaternion(const double quaternion[4], double angle_axis[3]);

void matrix_from_angle_axis(const double angle_axis[3], double matrix[9]);
void angle_axis_from_matrix(const double matrix[9], double angle_axis[3]);

/* BAL's camera looks down -z with y up, and COLMAP's down +z with y down: half a turn about the
 * camera's x axis takes either pose to the other. */
void turn_pose_over(const double pose[6], double turned[6]);

/* Euclidean, without overflow in the squares. */
double length_of(const double v[3]);
