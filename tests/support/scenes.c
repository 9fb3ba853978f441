#include "support/scenes.h"

#include "model/camera_table.h"
#include "model/rotation.h"
#include "problem/problem.h"
#include "support/testing.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char *backend_name = "cpu";

#define CHECKED(call)                                                                              \
  do {                                                                                             \
    sheaf_error error;                                                                             \
    if ((call) != SHEAF_OK) fail_msg("%s", error.message);                                         \
  } while (0)

static void *zeroed(int64_t count, size_t size) {
  void *memory = calloc(count + 1, size);
  if (!memory) abort();
  return memory;
}

static void make_intrinsics(int model, uint64_t *seed, double *intrinsics) {
  const CameraModel *info = camera_model(model);
  for (int i = 0; i < info->size; i++) {
    const double draw = test_normal(seed);
    intrinsics[i] = info->roles[i] == 'f'   ? 600 + 20 * draw
                    : info->roles[i] == 'c' ? 400 + 5 * draw
                                            : 0.01 * draw;
  }
}

static void make_tracks(SceneRecipe *recipe, sheaf_arrays *arrays, int32_t *poses,
                        int32_t *points) {
  const int longest = recipe->longest ? recipe->longest : recipe->poses;
  const int shortest = recipe->shortest ? recipe->shortest : longest < 3 ? longest : 3;
  for (int point = 0; point < recipe->points; point++) {
    int wanted = shortest + (int)(test_uniform(&recipe->seed) * (longest - shortest + 1));
    for (int pose = 0; pose < recipe->poses; pose++) {
      if (test_uniform(&recipe->seed) * (recipe->poses - pose) >= wanted) continue;
      wanted--;
      poses[arrays->observation_count] = pose;
      points[arrays->observation_count++] = point;
    }
  }
}

sheaf_problem *make_scene(SceneRecipe recipe) {
  const int64_t cameras = recipe.cameras ? recipe.cameras : recipe.poses;
  const int64_t most = (int64_t)recipe.points * (recipe.longest ? recipe.longest : recipe.poses);
  double *poses = zeroed(recipe.poses, sizeof(double[6]));
  double *intrinsics = zeroed(cameras, sizeof(double[MAX_INTRINSICS]));
  double *points = zeroed(recipe.points, sizeof(double[3]));
  double *pixels = zeroed(most, sizeof(double[2]));
  int32_t *indices = zeroed(recipe.poses + cameras + 2 * most, sizeof *indices);
  int32_t *models = indices + recipe.poses;
  int32_t *seen_by = models + cameras;
  uint64_t *seed = &recipe.seed;
  for (int64_t i = 0; i < cameras; i++) {
    models[i] = recipe.model == MIXED_MODELS ? (int32_t)(SHEAF_CAMERA_OPENCV_FISHEYE - i % 7)
                                             : recipe.model;
    make_intrinsics(models[i], seed, intrinsics + MAX_INTRINSICS * i);
  }
  for (int64_t i = 0; i < recipe.poses; i++) {
    indices[i] = (int32_t)(i % cameras);
    for (int j = 0; j < 6; j++) poses[6 * i + j] = (j < 3 ? 0.6 : 0.3) * test_normal(seed);
    poses[6 * i + 5] += models[indices[i]] == SHEAF_CAMERA_BAL ? -6 : 6;
  }
  for (int i = 0; i < 3 * recipe.points; i++) points[i] = 4 * test_uniform(seed) - 2;
  sheaf_arrays arrays = {recipe.poses, cameras,        recipe.points, 0,          MAX_INTRINSICS,
                         poses,        indices,        models,        intrinsics, points,
                         seen_by,      seen_by + most, pixels};
  make_tracks(&recipe, &arrays, seen_by, seen_by + most);

  /* Against pixels of zero, the residuals are the projections. */
  sheaf_problem *problem = NULL;
  CHECKED(sheaf_problem_create(&arrays, &problem, &error));
  CHECKED(sheaf_problem_residuals(problem, pixels, &error));
  sheaf_problem_free(problem);
  for (int64_t i = 0; i < 2 * arrays.observation_count; i++)
    pixels[i] += recipe.noise * test_normal(seed) + (test_uniform(seed) < recipe.outliers ? 30 : 0);
  for (int i = 0; i < 6 * recipe.poses; i++)
    poses[i] += 0.01 * recipe.disturbance * test_normal(seed);
  for (int i = 0; i < 3 * recipe.points; i++)
    points[i] += 0.02 * recipe.disturbance * test_normal(seed);
  for (int64_t i = 0; i < cameras; i++)
    intrinsics[MAX_INTRINSICS * i] += 3 * recipe.disturbance * test_normal(seed);
  CHECKED(sheaf_problem_create(&arrays, &problem, &error));
  free(poses), free(intrinsics), free(points), free(pixels), free(indices);
  return problem;
}

sheaf_problem *copy_problem(const sheaf_problem *problem) {
  sheaf_problem *copy = NULL;
  CHECKED(sheaf_problem_create(sheaf_problem_arrays(problem), &copy, &error));
  return copy;
}

void place_point(sheaf_problem *problem, int64_t point, int64_t pose, const double in_frame[3]) {
  double frame[7];
  double offset[3];
  frame_of_pose(problem->poses + 6 * pose, frame);
  unrotate_vector(frame, in_frame, offset);
  for (int j = 0; j < 3; j++) problem->points[3 * point + j] = frame[4 + j] + offset[j];
}

void observe_anew(sheaf_problem *problem, double noise, uint64_t *seed) {
  const int64_t count = 2 * problem->arrays.observation_count;
  memset(problem->pixels, 0, count * sizeof(double));
  CHECKED(sheaf_problem_residuals(problem, problem->pixels, &error));
  for (int64_t i = 0; i < count; i++) problem->pixels[i] += noise * test_normal(seed);
}

double plain_cost_of(const sheaf_problem *problem) {
  const int64_t count = 2 * sheaf_problem_arrays(problem)->observation_count;
  double *residuals = zeroed(count, sizeof *residuals);
  CHECKED(sheaf_problem_residuals(problem, residuals, &error));
  double cost = 0;
  for (int64_t i = 0; i < count; i++) cost += 0.5 * residuals[i] * residuals[i];
  free(residuals);
  return cost;
}

bool uses_gpu(void) { return !strcmp(backend_name, "cuda"); }

bool use_backend(int argc, char **argv) {
  if (argc > 1) backend_name = argv[1];
  return !uses_gpu() || sheaf_device_count();
}

__attribute__((format(printf, 1, 0))) static sheaf_options *options_from(const char *format,
                                                                         va_list arguments) {
  char text[1024];
  vsnprintf(text, sizeof text, format, arguments);
  sheaf_options *options = NULL;
  CHECKED(sheaf_options_create(&options, &error));
  CHECKED(sheaf_options_set(options, "backend", backend_name, &error));
  char *rest = NULL;
  for (char *name = strtok_r(text, " =", &rest); name; name = strtok_r(NULL, " =", &rest))
    CHECKED(sheaf_options_set(options, name, strtok_r(NULL, " ", &rest), &error));
  return options;
}

sheaf_options *make_options(const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  sheaf_options *options = options_from(format, arguments);
  va_end(arguments);
  return options;
}

sheaf_solver *make_solver(sheaf_problem *problem, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  sheaf_options *options = options_from(format, arguments);
  va_end(arguments);
  sheaf_solver *solver = NULL;
  CHECKED(sheaf_solver_create(problem, options, &solver, &error));
  sheaf_options_free(options);
  return solver;
}

const sheaf_summary *solve_checked(sheaf_solver *solver) {
  CHECKED(sheaf_solver_solve(solver, &error));
  const sheaf_summary *summary = sheaf_solver_summary(solver);
  double cost = summary->initial_cost;
  for (size_t i = 0; i < summary->iteration_count; i++) {
    const sheaf_iteration *at = &summary->iterations[i];
    assert_true(at->cost <= cost);
    assert_true(
        isfinite(at->cost + at->cost_change + at->gradient_norm + at->step_norm + at->radius));
    assert_true(isfinite(at->ratio));
    cost = at->cost;
  }
  assert_true(cost == summary->final_cost);
  return summary;
}

double final_cost_of(SceneRecipe recipe, const char *method, const char *more) {
  sheaf_problem *problem = make_scene(recipe);
  sheaf_solver *solver = make_solver(problem, "%s %s", method, more);
  const double cost = solve_checked(solver)->final_cost;
  sheaf_solver_free(solver);
  sheaf_problem_free(problem);
  return cost;
}
