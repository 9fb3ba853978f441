#include "formats/colmap/reading.h"
#include "formats/orientation.h"
#include "model/camera_table.h"
#include "support/error.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

enum { MODEL_CODES = 64, IMAGE_LINE_WORDS = 10 };

static int32_t supported_model(int64_t code) {
  for (int32_t model = 0; code >= 0 && camera_model(model); model++)
    if (camera_model(model)->colmap_id == code) return model;
  return -1;
}

/* Binary files hold only the code, and a refusal should give the name. */
static const char *model_name(int64_t code) {
  static const char *const OTHERS[MODEL_CODES] = {
      [6] = "FULL_OPENCV",     "FOV",
      "SIMPLE_RADIAL_FISHEYE", "RADIAL_FISHEYE",
      "THIN_PRISM_FISHEYE",    "RAD_TAN_THIN_PRISM_FISHEYE"};
  if (supported_model(code) >= 0) return camera_model(supported_model(code))->name;
  return code >= 0 && code < MODEL_CODES ? OTHERS[code] : NULL;
}

/* The file is sound, but Sheaf cannot honour it. */
static void mark_unsupported(Fields *fields) {
  fields->status = SHEAF_UNSUPPORTED;
  if (fields->window.error) fields->window.error->status = SHEAF_UNSUPPORTED;
}

static int32_t read_model(Fields *fields, int64_t camera_id) {
  char word[32], supported[512] = "";
  const int64_t code = field_choice(fields, "a camera model's name", model_name, MODEL_CODES, word);
  if (fields->status != SHEAF_OK || supported_model(code) >= 0) return supported_model(code);
  if (!*word) snprintf(word, sizeof word, "number %d", (int)code);
  for (int32_t model = 0; camera_model(model); model++)
    if (camera_model(model)->colmap_id >= 0)
      snprintf(supported + strlen(supported), sizeof supported - strlen(supported), "%s%s",
               *supported ? ", " : "", camera_model(model)->name);
  REFUSE(fields, "camera %" PRId64 " has the model %s, which is not supported; these are: %s",
         camera_id, model_name(code) ? model_name(code) : word, supported);
  mark_unsupported(fields);
  return -1;
}

void colmap_read_camera(Reading *reading) {
  Fields *fields = &reading->fields;
  ColmapCamera camera = {.id = colmap_read_new_id(reading, "a camera's id")};
  const int32_t model = read_model(fields, camera.id);
  if (fields->status != SHEAF_OK) return;
  camera.width = field_integer(fields, "a camera's width", I64, 0, INT64_MAX);
  camera.height = field_integer(fields, "a camera's height", I64, 0, INT64_MAX);
  char what[96];
  snprintf(what, sizeof what, "one of the %d parameters of %s", camera_model(model)->size,
           camera_model(model)->name);
  double intrinsics[MAX_INTRINSICS] = {0};
  field_numbers(fields, what, intrinsics, camera_model(model)->size);
  APPEND(reading->draft.camera_models, model);
  APPEND(reading->draft.intrinsics, intrinsics);
  APPEND(reading->draft.extras.cameras, camera);
}

static void read_pose(Reading *reading, int64_t image_id) {
  GivenRotation rotation = {0};
  const double *q = rotation.numbers;
  field_numbers(&reading->fields, "an image's quaternion", rotation.numbers, 4);
  if (!isnormal(q[0] * q[0] + q[1] * q[1] + q[2] * q[2] + q[3] * q[3]))
    REFUSE(&reading->fields, "the quaternion of image %" PRId64 " is not a rotation", image_id);
  angle_axis_from_quaternion(q, rotation.angle_axis);
  double pose[6];
  memcpy(pose, rotation.angle_axis, sizeof rotation.angle_axis);
  field_numbers(&reading->fields, "an image's translation", pose + 3, 3);
  APPEND(reading->draft.poses, pose);
  APPEND(reading->draft.extras.rotations, rotation);
}

/* A line too many or too few shows only later, as a wrong word. */
static void explain_two_lines(const Fields *fields) {
  if (fields->text && fields->status == SHEAF_BAD_INPUT)
    extend_error(fields->window.error,
                 "; each image takes two lines in a row, and the second, "
                 "which lists its 2D points, must be there even if it is empty");
}

void colmap_read_image(Reading *reading) {
  Fields *fields = &reading->fields;
  Extras *extras = &reading->draft.extras;
  ColmapImage image = {colmap_read_new_id(reading, "an image's id"), extras->names.size,
                       COUNT(extras->features, Feature), 0};
  explain_two_lines(fields);
  if (fields->status != SHEAF_OK) return;
  read_pose(reading, image.id);
  const int32_t camera =
      (int32_t)colmap_read_reference(reading, "an image's camera id", CAMERAS, U32);
  field_name(fields, &extras->names);
  fields_end_line(fields);
  const Place place = window_place(&fields->window);
  for (int64_t left = fields_begin_list(fields, "an image's number of 2D points");
       fields_next_item(fields, &left); image.feature_count++) {
    Feature feature;
    const bool tracked = false;
    field_numbers(fields, "a 2D point's coordinate", feature.pixel, 2);
    feature.point_id = field_integer(fields, "a 2D point's 3D point id", I64, NO_POINT, INT64_MAX);
    if (image.feature_count * 3 < IMAGE_LINE_WORDS) explain_two_lines(fields);
    APPEND(extras->features, feature);
    APPEND(reading->tracked, tracked);
  }
  APPEND(reading->draft.pose_cameras, camera);
  APPEND(extras->images, image);
  APPEND(reading->feature_places, place);
}

void colmap_read_point(Reading *reading) {
  Fields *fields = &reading->fields;
  const int64_t id = colmap_read_new_id(reading, "a point's id");
  double position[3];
  field_numbers(fields, "a point's position", position, 3);
  Colour colour;
  for (int i = 0; i < 3; i++)
    colour.rgb[i] = (uint8_t)field_integer(fields, "a point's colour", U8, 0, UINT8_MAX);
  field_skip_number(fields, "a point's error");
  for (int64_t left = fields_begin_list(fields, "a track's length");
       fields_next_item(fields, &left);)
    colmap_read_track_element(reading, id);
  APPEND(reading->draft.points, position);
  APPEND(reading->draft.extras.colours, colour);
  APPEND(reading->draft.extras.point_ids, id);
}

const char *sensor_type_name(int64_t type) {
  return type == SENSOR_CAMERA ? "CAMERA" : type == 1 ? "IMU" : NULL;
}

static Sensor read_sensor(Reading *reading) {
  Fields *fields = &reading->fields;
  char word[32];
  Sensor sensor = {.type = field_choice(fields, "a sensor's type", sensor_type_name, 2, word)};
  if (!sensor_type_name(sensor.type)) REFUSE(fields, "a sensor's type must be CAMERA or IMU");
  sensor.id = field_integer(fields, "a sensor's id", U32, 0, UINT32_MAX);
  return sensor;
}

/* Only the reference sensor may be a camera: its pose is the frame's, and is free to move. */
void colmap_read_rig(Reading *reading) {
  Fields *fields = &reading->fields;
  Extras *extras = &reading->draft.extras;
  SensorGroup rig = {.id = colmap_read_new_id(reading, "a rig's id"),
                     .first_sensor = COUNT(extras->sensors, Sensor)};
  rig.sensor_count = field_integer(fields, "a rig's number of sensors", U32, 0, INT32_MAX);
  for (int64_t i = 0; i < rig.sensor_count && fields->status == SHEAF_OK; i++) {
    Sensor sensor = read_sensor(reading);
    if (i > 0 && sensor.type == SENSOR_CAMERA && fields->status == SHEAF_OK) {
      REFUSE(fields,
             "rig %" PRId64 " ties camera %" PRId64 " to another sensor, and refining its images "
             "one by one would break the rig. To allow that, remove the rigs and frames files",
             rig.id, sensor.id);
      mark_unsupported(fields);
    }
    sensor.has_pose = i > 0 && field_integer(fields, "whether a sensor has a pose", U8, 0, 1);
    if (sensor.has_pose) field_numbers(fields, "a sensor's pose", sensor.pose, 7);
    APPEND(extras->sensors, sensor);
  }
  APPEND(extras->rigs, rig);
}

static void read_frame_image(Reading *reading, SensorGroup *frame, Sensor *sensor) {
  const int64_t image = colmap_read_reference(reading, "a frame's image id", IMAGES, I64);
  if (frame->image >= 0)
    REFUSE(&reading->fields, "frame %" PRId64 " has two images, but its rig has one camera",
           frame->id);
  if (reading->fields.status != SHEAF_OK) return;
  frame->image = image;
  memcpy(frame->image_pose, ITEMS(reading->draft.poses, double) + 6 * image,
         sizeof frame->image_pose);
  sensor->data_id = ITEMS(reading->draft.extras.images, ColmapImage)[image].id;
}

void colmap_read_frame(Reading *reading) {
  Fields *fields = &reading->fields;
  Extras *extras = &reading->draft.extras;
  SensorGroup frame = {.id = colmap_read_new_id(reading, "a frame's id"),
                       .image = -1,
                       .first_sensor = COUNT(extras->sensors, Sensor)};
  const int64_t rig = colmap_read_reference(reading, "a frame's rig id", RIGS, U32);
  if (rig >= 0) frame.rig_id = ITEMS(extras->rigs, SensorGroup)[rig].id;
  field_numbers(fields, "a frame's pose", frame.pose, 7);
  frame.sensor_count = field_integer(fields, "a frame's number of data ids", U32, 0, INT32_MAX);
  for (int64_t i = 0; i < frame.sensor_count && fields->status == SHEAF_OK; i++) {
    Sensor sensor = read_sensor(reading);
    if (sensor.type == SENSOR_CAMERA)
      read_frame_image(reading, &frame, &sensor);
    else
      sensor.data_id = field_integer(fields, "a frame's data id", I64, 0, INT64_MAX);
    APPEND(extras->sensors, sensor);
  }
  APPEND(extras->frames, frame);
}
