#include "formats/ply.h"

#include "formats/extras.h"
#include "formats/orientation.h"
#include "formats/output_file.h"

static void put_header(Buffer *buffer, const sheaf_arrays *arrays) {
  int64_t cameras = 0;
  for (int64_t i = 0; i < arrays->pose_count; i++) cameras += !is_unregistered(arrays, i);
  put_text(buffer, "ply\nformat ascii 1.0\ncomment the last ");
  put_integer(buffer, cameras, ' ');
  put_text(buffer, "vertices are the cameras\nelement vertex ");
  put_integer(buffer, arrays->point_count + cameras, '\n');
  put_text(buffer, "property double x\nproperty double y\nproperty double z\n"
                   "property uchar red\nproperty uchar green\nproperty uchar blue\nend_header\n");
}

static void put_vertex(Buffer *buffer, const double position[3], Colour colour) {
  put_numbers(buffer, position, 3, ' ');
  for (int i = 0; i < 3; i++) put_integer(buffer, colour.rgb[i], i < 2 ? ' ' : '\n');
}

/* The centre is -R^T t. */
static void put_camera(Buffer *buffer, const double pose[6]) {
  double matrix[9], centre[3] = {0};
  matrix_from_angle_axis(pose, matrix);
  for (int i = 0; i < 9; i++) centre[i % 3] -= matrix[i] * pose[3 + i / 3];
  put_vertex(buffer, centre, (Colour){{0, 255, 0}});
}

static void put_record(Buffer *buffer, const void *content, int64_t index) {
  const sheaf_problem *problem = content;
  const int64_t point = index - 1, pose = point - problem->arrays.point_count;
  if (index == 0)
    put_header(buffer, &problem->arrays);
  else if (pose < 0)
    put_vertex(buffer, problem->points + 3 * point, point_colour(problem, point));
  else if (!is_unregistered(&problem->arrays, pose))
    put_camera(buffer, problem->poses + 6 * pose);
}

sheaf_status ply_write(const sheaf_problem *problem, const char *path, sheaf_error *error) {
  const Records records = {1 + problem->arrays.point_count + problem->arrays.pose_count,
                           SHORT_RECORDS_PER_BATCH, put_record, problem};
  return file_replace(path, &records, error);
}
