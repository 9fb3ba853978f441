#include "formats/fixtures.h"

#include <dirent.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

sheaf_problem *must_read(const char *path) {
  sheaf_problem *problem;
  sheaf_error error;
  if (sheaf_problem_read(path, &problem, &error)) fail_msg("%s", error.message);
  return problem;
}

const char *must_write(const sheaf_problem *problem, const char *path, sheaf_format format) {
  sheaf_error error;
  if (sheaf_problem_write(problem, path, format, &error)) fail_msg("%s", error.message);
  return path;
}

const char *must_convert(const char *from, const char *to, sheaf_format format) {
  sheaf_problem *problem = must_read(from);
  must_write(problem, to, format);
  sheaf_problem_free(problem);
  return to;
}

static const char *kept(const char *text) {
  return scratch_read(scratch_write("kept", text), NULL);
}

const char *read_failure(const char *path, sheaf_status status) {
  sheaf_problem *problem;
  sheaf_error error = {0};
  if (sheaf_problem_read(path, &problem, &error) != status)
    fail_msg("%s gave status %d, not %d: %s", path, error.status, status, error.message);
  assert_null(problem);
  assert_int_equal(error.status, status);
  assert_contains(error.message, path);
  return kept(error.message);
}

const char *replaced(const char *text, const char *old, const char *replacement) {
  assert_contains(text, old);
  const char *found = strstr(text, old);
  char result[8192];
  snprintf(result, sizeof result, "%.*s%s%s", (int)(found - text), text, replacement,
           found + strlen(old));
  return kept(result);
}

const char *replaced_everywhere(const char *text, char old, const char *replacement) {
  char result[8192] = "";
  for (size_t size = 0; *text && size < sizeof result; text++)
    size += snprintf(result + size, sizeof result - size, "%s",
                     *text == old ? replacement : (char[]){*text, 0});
  return kept(result);
}

const char *sample_model_with(const char *name, int file, const char *text) {
  for (int i = 0; i < MODEL_FILES; i++) {
    char relative[256];
    snprintf(relative, sizeof relative, "%s/%s.txt", name, MODEL_FILE_STEMS[i]);
    scratch_write(relative, i == file ? text : SAMPLE_MODEL[i]);
  }
  return scratch_path("%s", name);
}

const char *path_in(const char *folder, const char *name) {
  char path[4096];
  snprintf(path, sizeof path, "%s/%s", folder, name);
  return kept(path);
}

const char *model_text(const char *folder, int file) {
  char path[4096];
  snprintf(path, sizeof path, "%s/%s.txt", folder, MODEL_FILE_STEMS[file]);
  const char *text = scratch_read(path, NULL);
  while (*text == '#') text = strchr(text, '\n') + 1;
  return text;
}

static void random_camera(uint64_t *seed, int32_t model, double *intrinsics) {
  const double f = 500 + 100 * test_uniform(seed), k1 = 0.1 * test_normal(seed),
               k2 = 0.01 * test_normal(seed), x = 320.25, y = 239.5;
  const double values[][8] = {{f, k1, k2},   {f, x, y},         {f, f, x, y},
                              {f, x, y, k1}, {f, x, y, k1, k2}, {f, f, x, y, k1, k2}};
  memcpy(intrinsics, values[model], sheaf_camera_model_size(model) * sizeof(double));
}

sheaf_problem *random_scene(uint64_t seed, int poses, int points, int observations, bool mixed) {
  const int64_t cameras = mixed ? SHEAF_CAMERA_OPENCV + 1 : poses, stride = mixed ? 8 : 3;
  double *pose_values =
      calloc(6L * poses + stride * cameras + 3L * points + 2L * observations + 1, sizeof(double));
  double *intrinsics = pose_values + 6L * poses, *positions = intrinsics + stride * cameras;
  double *pixels = positions + 3L * points;
  int32_t *pose_cameras = calloc(poses + cameras + 2L * observations + 1, sizeof(int32_t));
  int32_t *models = pose_cameras + poses, *seers = models + cameras, *seen = seers + observations;
  for (int32_t i = 0; i < cameras; i++) {
    models[i] = mixed ? i : SHEAF_CAMERA_BAL;
    random_camera(&seed, models[i], intrinsics + stride * i);
  }
  for (int64_t i = 0; i < 6L * poses; i++) pose_values[i] = test_normal(&seed);
  for (int32_t i = 0; i < poses; i++) {
    pose_cameras[i] = (int32_t)(i % cameras);
    pose_values[6L * i + 5] += models[pose_cameras[i]] == SHEAF_CAMERA_BAL ? -12 : 12;
  }
  for (int64_t i = 0; i < 3L * points; i++) positions[i] = test_normal(&seed);
  for (int64_t i = 0; i < 2L * observations; i++) pixels[i] = 100 * test_normal(&seed);
  for (int i = 0; i < observations; i++) {
    seers[i] = (int32_t)(poses * test_uniform(&seed));
    seen[i] = (int32_t)(points * test_uniform(&seed));
  }
  const sheaf_arrays arrays = {poses,       cameras,      points, observations, stride,
                               pose_values, pose_cameras, models, intrinsics,   positions,
                               seers,       seen,         pixels};
  sheaf_problem *problem;
  assert_int_equal(sheaf_problem_create(&arrays, &problem, NULL), SHEAF_OK);
  free(pose_values);
  free(pose_cameras);
  return problem;
}

double cost_of(const sheaf_problem *problem) {
  const int64_t count = 2 * sheaf_problem_arrays(problem)->observation_count;
  double *residuals = calloc(count + 1, sizeof *residuals), cost = 0;
  assert_int_equal(sheaf_problem_residuals(problem, residuals, NULL), SHEAF_OK);
  for (int64_t i = 0; i < count; i++) cost += residuals[i] * residuals[i] / 2;
  free(residuals);
  return cost;
}

double cost_of_file(const char *path) {
  sheaf_problem *problem = must_read(path);
  const double cost = cost_of(problem);
  sheaf_problem_free(problem);
  return cost;
}

void assert_same_problem(const sheaf_problem *a, const sheaf_problem *b) {
  const sheaf_arrays *x = sheaf_problem_arrays(a), *y = sheaf_problem_arrays(b);
  assert_memory_equal(x, y, offsetof(sheaf_arrays, poses));
#define SAME(array, count) assert_true(!memcmp(x->array, y->array, (count) * sizeof *x->array))
  SAME(poses, 6 * x->pose_count);
  SAME(pose_cameras, x->pose_count);
  SAME(camera_models, x->camera_count);
  SAME(intrinsics, x->intrinsics_stride * x->camera_count);
  SAME(points, 3 * x->point_count);
  SAME(observation_poses, x->observation_count);
  SAME(observation_points, x->observation_count);
  SAME(pixels, 2 * x->observation_count);
#undef SAME
}

void assert_same_bytes(const char *path, const char *other_path) {
  size_t size, other_size;
  const char *bytes = scratch_read(path, &size), *other = scratch_read(other_path, &other_size);
  if (size != other_size || memcmp(bytes, other, size) != 0)
    fail_msg("%s and %s differ", path, other_path);
}

int count_entries(const char *folder) {
  DIR *listing = opendir(folder);
  int count = -2;
  while (listing && readdir(listing)) count++;
  if (listing) closedir(listing);
  return count;
}
