#include "formats/colmap/reading.h"
#include "formats/colmap/writing.h"
#include "formats/orientation.h"
#include "model/camera_table.h"

#include <math.h>
#include <string.h>

enum { FEATURES_PER_BATCH = 1 << 16 };

/* In text each field is followed by a space, which finish_line takes back. */
typedef struct Sink {
  Buffer *buffer;
  bool text;
} Sink;

static void write_integer(Sink sink, int64_t value, Width width) {
  if (sink.text)
    put_integer(sink.buffer, value, ' ');
  else
    put_bytes(sink.buffer, &value, width_bytes(width));
}

static void write_numbers(Sink sink, const double *values, int count) {
  if (sink.text)
    put_numbers(sink.buffer, values, count, ' ');
  else
    put_bytes(sink.buffer, values, count * sizeof *values);
}

static void write_string(Sink sink, const char *string) {
  put_text(sink.buffer, string);
  put_bytes(sink.buffer, sink.text ? " " : "", 1);
}

static void write_choice(Sink sink, int64_t code, const char *word) {
  if (sink.text)
    write_string(sink, word);
  else
    write_integer(sink, code, I32);
}

static void write_list_length(Sink sink, int64_t length) {
  if (!sink.text) write_integer(sink, length, I64);
}

static void finish_line(Sink sink) {
  Buffer *buffer = sink.buffer;
  if (!sink.text || buffer->refused) return;
  buffer->size -= buffer->bytes[buffer->size - 1] == ' ';
  put_text(buffer, "\n");
}

static void write_camera(Sink sink, const Writing *writing, int64_t index) {
  const sheaf_arrays *arrays = &writing->problem->arrays;
  const ColmapCamera *camera = ITEMS(extras_of(writing->problem)->cameras, ColmapCamera) + index;
  const CameraModel *model = camera_model(arrays->camera_models[index]);
  write_integer(sink, camera->id, U32);
  write_choice(sink, model->colmap_id, model->name);
  write_integer(sink, camera->width, I64);
  write_integer(sink, camera->height, I64);
  write_numbers(sink, arrays->intrinsics + index * arrays->intrinsics_stride, model->size);
}

static void write_pose(Sink sink, const sheaf_problem *problem, int64_t pose) {
  double quaternion[4];
  quaternion_from_angle_axis(problem->poses + 6 * pose, quaternion);
  const double *given = unchanged_rotation(problem, pose);
  write_numbers(sink, given ? given : quaternion, 4);
  write_numbers(sink, problem->poses + 6 * pose + 3, 3);
}

static void write_image(Sink sink, const Writing *writing, int64_t index) {
  const sheaf_problem *problem = writing->problem;
  const Extras *extras = extras_of(problem);
  const ColmapImage *image = ITEMS(extras->images, ColmapImage) + index;
  write_integer(sink, image->id, U32);
  write_pose(sink, problem, index);
  write_integer(sink, ITEMS(extras->cameras, ColmapCamera)[problem->pose_cameras[index]].id, U32);
  write_string(sink, extras->names.bytes + image->name);
  finish_line(sink);
  write_list_length(sink, image->feature_count);
  for (int64_t key = 0; key < image->feature_count; key++) {
    const Feature *feature = ITEMS(extras->features, Feature) + image->first_feature + key;
    write_numbers(sink, feature->pixel, 2);
    write_integer(sink, feature->point_id, I64);
  }
}

/* COLMAP's point error is the mean length of the residuals, and -1 where there is none. */
static double point_error(const Writing *writing, const int32_t *track, int32_t length) {
  double sum = 0;
  for (int32_t i = 0; i < length; i++) {
    const double *residual = writing->residuals + (int64_t)2 * track[i];
    sum += hypot(residual[0], residual[1]);
  }
  return length > 0 && isfinite(sum) ? sum / length : -1;
}

static void write_point(Sink sink, const Writing *writing, int64_t index) {
  const sheaf_problem *problem = writing->problem;
  const Extras *extras = extras_of(problem);
  const int32_t *track = writing->tracks.observations + writing->tracks.starts[index];
  const int32_t length = writing->tracks.starts[index + 1] - writing->tracks.starts[index];
  write_integer(sink, ITEMS(extras->point_ids, int64_t)[index], I64);
  write_numbers(sink, problem->points + 3 * index, 3);
  const Colour colour = point_colour(problem, index);
  for (int i = 0; i < 3; i++) write_integer(sink, colour.rgb[i], U8);
  write_numbers(sink, &(double){point_error(writing, track, length)}, 1);
  write_list_length(sink, length);
  for (int32_t i = 0; i < length; i++) {
    const int32_t pose = problem->observation_poses[track[i]];
    write_integer(sink, ITEMS(extras->images, ColmapImage)[pose].id, U32);
    write_integer(sink, ITEMS(extras->keys, int32_t)[track[i]], U32);
  }
}

static void write_sensors(Sink sink, const Writing *writing, const SensorGroup *group) {
  write_integer(sink, group->sensor_count, U32);
  for (int64_t i = 0; i < group->sensor_count; i++) {
    const Sensor *sensor =
        ITEMS(extras_of(writing->problem)->sensors, Sensor) + group->first_sensor + i;
    write_choice(sink, sensor->type, sensor_type_name(sensor->type));
    write_integer(sink, sensor->id, U32);
    if (writing->file == FRAMES) write_integer(sink, sensor->data_id, I64);
    if (writing->file == RIGS && i > 0) write_integer(sink, sensor->has_pose, U8);
    if (sensor->has_pose) write_numbers(sink, sensor->pose, 7);
  }
}

static void write_rig(Sink sink, const Writing *writing, int64_t index) {
  const SensorGroup *rig = ITEMS(extras_of(writing->problem)->rigs, SensorGroup) + index;
  write_integer(sink, rig->id, U32);
  write_sensors(sink, writing, rig);
}

static void write_frame(Sink sink, const Writing *writing, int64_t index) {
  const sheaf_problem *problem = writing->problem;
  const SensorGroup *frame = ITEMS(extras_of(problem)->frames, SensorGroup) + index;
  bool moved = false;
  for (int i = 0; frame->image >= 0 && i < 6; i++)
    moved = moved || frame->image_pose[i] != problem->poses[6 * frame->image + i];
  write_integer(sink, frame->id, U32);
  write_integer(sink, frame->rig_id, U32);
  if (moved)
    write_pose(sink, problem, frame->image);
  else
    write_numbers(sink, frame->pose, 7);
  write_sensors(sink, writing, frame);
}

static const struct {
  void (*write)(Sink sink, const Writing *writing, int64_t index);
  const char *heading;
} FILES[COLMAP_FILES] = {
    [CAMERAS] = {write_camera, "# CAMERA_ID MODEL WIDTH HEIGHT PARAMS...\n# Number of cameras: "},
    [IMAGES] = {write_image, "# IMAGE_ID QW QX QY QZ TX TY TZ CAMERA_ID NAME\n"
                             "# and on a second line (X Y POINT3D_ID)...\n# Number of images: "},
    [POINTS] = {write_point, "# POINT3D_ID X Y Z R G B ERROR (IMAGE_ID POINT2D_IDX)...\n"
                             "# Number of points: "},
    [RIGS] = {write_rig, "# RIG_ID NUM_SENSORS REF_SENSOR_TYPE REF_SENSOR_ID (SENSOR_TYPE "
                         "SENSOR_ID HAS_POSE [QW QX QY QZ TX TY TZ])...\n# Number of rigs: "},
    [FRAMES] = {write_frame, "# FRAME_ID RIG_ID QW QX QY QZ TX TY TZ NUM_DATA_IDS (SENSOR_TYPE "
                             "SENSOR_ID DATA_ID)...\n# Number of frames: "},
};

static int64_t record_count(const Writing *writing) {
  const sheaf_arrays *arrays = &writing->problem->arrays;
  const Extras *extras = extras_of(writing->problem);
  const int64_t counts[COLMAP_FILES] = {arrays->camera_count, arrays->pose_count,
                                        arrays->point_count, COUNT(extras->rigs, SensorGroup),
                                        COUNT(extras->frames, SensorGroup)};
  return counts[writing->file];
}

static void put_record(Buffer *buffer, const void *content, int64_t index) {
  const Writing *writing = content;
  const Sink sink = {buffer, writing->text};
  if (index > 0) {
    FILES[writing->file].write(sink, writing, index - 1);
  } else {
    if (sink.text) put_text(buffer, FILES[writing->file].heading);
    write_integer(sink, record_count(writing), I64);
  }
  finish_line(sink);
}

Records colmap_records(const Writing *writing) {
  const int64_t count = record_count(writing);
  const int64_t features = COUNT(extras_of(writing->problem)->features, Feature);
  const int64_t per_batch = writing->file == IMAGES
                                ? 1 + FEATURES_PER_BATCH * count / (features + count + 1)
                                : SHORT_RECORDS_PER_BATCH;
  return (Records){1 + count, per_batch, put_record, writing};
}
