#include "formats/bundler.h"
#include "formats/draft.h"
#include "formats/orientation.h"
#include "formats/words.h"
#include "support/error.h"

#include <inttypes.h>
#include <string.h>

/* Bundler prints eleven digits; other tools print as few as four. */
static const double ROTATION_TOLERANCE = 1e-3;

static sheaf_status read_numbers(Window *window, const char *what, double *values, int count) {
  for (int i = 0; i < count; i++) {
    TRY(skip_blanks(window));
    TRY(take_number(window, what, &values[i]));
  }
  return SHEAF_OK;
}

static sheaf_status read_integer(Window *window, const char *what, int64_t least, int64_t most,
                                 int64_t *value) {
  TRY(skip_blanks(window));
  return take_integer(window, what, least, most, value);
}

static bool is_rotation(const GivenRotation *rotation) {
  double rebuilt[9];
  matrix_from_angle_axis(rotation->angle_axis, rebuilt);
  bool near = true;
  for (int i = 0; i < 9; i++)
    near = near && fabs(rebuilt[i] - rotation->numbers[i]) <= ROTATION_TOLERANCE;
  return near;
}

static bool is_zero(const GivenRotation *rotation) {
  bool zero = true;
  for (int i = 0; i < 9; i++) zero = zero && rotation->numbers[i] == 0;
  return zero;
}

static sheaf_status read_camera(Window *window, Draft *draft, int32_t index) {
  double intrinsics[3], pose[6];
  GivenRotation rotation;
  TRY(read_numbers(window, "a camera's focal length or distortion", intrinsics, 3));
  TRY(read_numbers(window, "an entry of a camera's rotation", rotation.numbers, 9));
  angle_axis_from_matrix(rotation.numbers, rotation.angle_axis);
  if (!is_rotation(&rotation) && !(intrinsics[0] == 0 && is_zero(&rotation)))
    return window_fail(window, "the matrix of camera %d is not a rotation", index);
  memcpy(pose, rotation.angle_axis, sizeof rotation.angle_axis);
  TRY(read_numbers(window, "a camera's translation", pose + 3, 3));
  const int32_t model = SHEAF_CAMERA_BAL;
  APPEND(draft->poses, pose);
  APPEND(draft->pose_cameras, index);
  APPEND(draft->camera_models, model);
  APPEND(draft->intrinsics, intrinsics);
  APPEND(draft->extras.rotations, rotation);
  return draft_status(draft, window->error);
}

static sheaf_status read_view(Window *window, Draft *draft, int64_t point) {
  int64_t camera, key;
  double pixel[2];
  TRY(read_integer(window, "the camera index of a view", 0, COUNT(draft->poses, double[6]) - 1,
                   &camera));
  if (is_zero(ITEMS(draft->extras.rotations, GivenRotation) + camera))
    return window_fail(window, "point %" PRId64 " is seen by the unregistered camera %" PRId64,
                       point, camera);
  TRY(read_integer(window, "the key index of a view", INT32_MIN, INT32_MAX, &key));
  TRY(read_numbers(window, "a pixel coordinate of a view", pixel, 2));
  draft_add_observation(draft, camera, point, key, pixel);
  return SHEAF_OK;
}

static sheaf_status read_point(Window *window, Draft *draft, int64_t index) {
  double position[3];
  TRY(read_numbers(window, "a point's position", position, 3));
  Colour colour;
  for (int i = 0; i < 3; i++) {
    int64_t level;
    TRY(read_integer(window, "a point's colour", 0, UINT8_MAX, &level));
    colour.rgb[i] = (uint8_t)level;
  }
  APPEND(draft->points, position);
  APPEND(draft->extras.colours, colour);
  int64_t views;
  TRY(read_integer(window, "a point's number of views", 0, PROBLEM_MAX_OBSERVATIONS, &views));
  for (int64_t i = 0; i < views; i++) TRY(read_view(window, draft, index));
  return draft_status(draft, window->error);
}

static sheaf_status read_version(Window *window) {
  window->next += strlen(BUNDLER_MARK);
  TRY(skip_blanks_in_line(window));
  if (!window_begins_with(window, "v0.3")) return fail_word(window, "Bundler's version v0.3");
  window->next += strlen("v0.3");
  return skip_comments(window);
}

static sheaf_status read_scene(Window *window, Draft *draft) {
  int64_t cameras, points;
  TRY(read_version(window));
  TRY(read_integer(window, "the number of cameras", 0, PROBLEM_MAX_PARTS, &cameras));
  TRY(read_integer(window, "the number of points", 0, PROBLEM_MAX_PARTS, &points));
  for (int32_t i = 0; i < cameras; i++) TRY(read_camera(window, draft, i));
  for (int64_t i = 0; i < points; i++) TRY(read_point(window, draft, i));
  TRY(skip_blanks(window));
  if (at_file_end(window)) return SHEAF_OK;
  return window_fail(window,
                     "more follows the last point; the header promises %" PRId64
                     " cameras and %" PRId64 " points",
                     cameras, points);
}

sheaf_status bundler_read(Window *window, sheaf_problem **problem) {
  Draft draft = {.intrinsics_stride = 3};
  const sheaf_status status = read_scene(window, &draft);
  return draft_finish(&draft, status, SHEAF_FORMAT_BUNDLER, problem, window->error);
}
