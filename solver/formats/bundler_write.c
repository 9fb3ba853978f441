#include "formats/bundler.h"
#include "formats/extras.h"
#include "formats/grouping.h"
#include "formats/orientation.h"
#include "formats/output_file.h"

typedef struct Scene {
  const sheaf_problem *problem;
  Grouping tracks;
} Scene;

static void put_camera(Buffer *buffer, const sheaf_problem *problem, int64_t pose) {
  const sheaf_arrays *arrays = &problem->arrays;
  double computed[9] = {0};
  if (!is_unregistered(arrays, pose)) matrix_from_angle_axis(arrays->poses + 6 * pose, computed);
  const double *given = unchanged_rotation(problem, pose);
  const double *intrinsics =
      arrays->intrinsics + arrays->intrinsics_stride * arrays->pose_cameras[pose];
  const bool given_as_unregistered = given && given[0] == 0 && given[1] == 0 && given[2] == 0;
  const double *matrix = given && !(given_as_unregistered && intrinsics[0] != 0) ? given : computed;
  put_numbers(buffer, intrinsics, 3, '\n');
  for (int64_t row = 0; row < 3; row++) put_numbers(buffer, matrix + 3 * row, 3, '\n');
  put_numbers(buffer, arrays->poses + 6 * pose + 3, 3, '\n');
}

static void put_point(Buffer *buffer, const Scene *scene, int64_t point) {
  const sheaf_problem *problem = scene->problem;
  put_numbers(buffer, problem->points + 3 * point, 3, '\n');
  const Colour colour = point_colour(problem, point);
  for (int i = 0; i < 3; i++) put_integer(buffer, colour.rgb[i], i < 2 ? ' ' : '\n');
  const int32_t begin = scene->tracks.starts[point], end = scene->tracks.starts[point + 1];
  put_integer(buffer, end - begin, begin < end ? ' ' : '\n');
  for (int32_t i = begin; i < end; i++) {
    const int64_t observation = scene->tracks.observations[i];
    put_integer(buffer, problem->observation_poses[observation], ' ');
    put_integer(buffer, ITEMS(extras_of(problem)->keys, int32_t)[observation], ' ');
    put_numbers(buffer, problem->pixels + 2 * observation, 2, i + 1 < end ? ' ' : '\n');
  }
}

static void put_record(Buffer *buffer, const void *content, int64_t index) {
  const Scene *scene = content;
  const sheaf_arrays *arrays = &scene->problem->arrays;
  if (index > arrays->pose_count) {
    put_point(buffer, scene, index - 1 - arrays->pose_count);
  } else if (index > 0) {
    put_camera(buffer, scene->problem, index - 1);
  } else {
    put_text(buffer, BUNDLER_MARK " v0.3\n");
    put_integer(buffer, arrays->pose_count, ' ');
    put_integer(buffer, arrays->point_count, '\n');
  }
}

sheaf_status bundler_write(const sheaf_problem *problem, const char *path, sheaf_error *error) {
  Scene scene = {.problem = problem};
  const Records records = {1 + problem->arrays.pose_count + problem->arrays.point_count,
                           SHORT_RECORDS_PER_BATCH / 4, put_record, &scene};
  sheaf_status status = group_by_point(&problem->arrays, &scene.tracks, error);
  if (status == SHEAF_OK) status = file_replace(path, &records, error);
  grouping_free(&scene.tracks);
  return status;
}
