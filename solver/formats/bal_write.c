#include "formats/bal.h"
#include "formats/output_file.h"

static void put_column(Buffer *buffer, const double *values, int count) {
  for (int i = 0; i < count; i++) put_number(buffer, values[i], '\n');
}

static void put_record(Buffer *buffer, const void *content, int64_t index) {
  const sheaf_arrays *arrays = content;
  const int64_t observation = index - 1, pose = observation - arrays->observation_count,
                point = pose - arrays->pose_count;
  if (point >= 0) {
    put_column(buffer, arrays->points + 3 * point, 3);
  } else if (pose >= 0) {
    put_column(buffer, arrays->poses + 6 * pose, 6);
    put_column(buffer, arrays->intrinsics + arrays->intrinsics_stride * arrays->pose_cameras[pose],
               3);
  } else if (observation >= 0) {
    put_integer(buffer, arrays->observation_poses[observation], ' ');
    put_integer(buffer, arrays->observation_points[observation], ' ');
    put_numbers(buffer, arrays->pixels + 2 * observation, 2, '\n');
  } else {
    put_integer(buffer, arrays->pose_count, ' ');
    put_integer(buffer, arrays->point_count, ' ');
    put_integer(buffer, arrays->observation_count, '\n');
  }
}

sheaf_status bal_write(const sheaf_arrays *arrays, const char *path, sheaf_error *error) {
  const Records records = {1 + arrays->observation_count + arrays->pose_count + arrays->point_count,
                           SHORT_RECORDS_PER_BATCH, put_record, arrays};
  return file_replace(path, &records, error);
}
