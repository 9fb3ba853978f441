/* Growing a real problem. Its cameras and points are copied and nudged; a copied point is seen by
 * copies of its original's cameras, with the original's residuals plus noise. So the real outliers,
 * distant points and distance from the optimum carry over.
 *
 * The best known costs of the stand-ins are keyed by the bits that come out of here, which depend
 * on the order of the draws: cameras, then points, then tracks, all from one sequence. */
#include "common/memory.h"
#include "common/message.h"
#include "common/text.h"
#include "datasets/recipe.h"
#include "datasets/scene.h"
#include "runlog/plain_camera.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Nudges are shares of the depth of the nearest point or camera, and of the focal length. */
static const double CAMERA_NUDGE = 0.03, FOCAL_NUDGE = 0.02, POINT_NUDGE = 0.01;
static const double PIXEL_NOISE = 0.3, COPIES_TAIL = 1.6, HIGHEST_GAIN = 64;
enum {
  DRAWS_PER_CAMERA = 4 * DRAWS_PER_BELL,
  DRAWS_PER_POINT = 3 * DRAWS_PER_BELL + 1,
  DRAWS_PER_PIXEL = 2 * DRAWS_PER_BELL,
};

typedef struct Growth {
  const Recipe *recipe;
  const sheaf_arrays *original;
  PointTracks tracks;
  PlainSighting *sightings;
  double *camera_depths, *point_depths; /* the least of each original's observations */
  double *points, *weights;             /* of the new points */
  double gain;
} Growth;

/* A new camera, and the original observation that it repeats. */
typedef struct Viewer {
  int32_t camera, observation;
} Viewer;

static void keep_least(double *least, double depth) {
  if (*least == 0 || depth < *least) *least = depth;
}

static void study_original(Growth *growth) {
  const sheaf_arrays *original = growth->original;
  PlainPose *poses = plain_poses(original);
  growth->tracks = point_tracks(original);
  growth->sightings = must_allocate(original->observation_count, sizeof(PlainSighting));
  growth->camera_depths = must_allocate(original->pose_count, sizeof(double));
  growth->point_depths = must_allocate(original->point_count, sizeof(double));
  for (int64_t i = 0; i < original->observation_count; i++) {
    growth->sightings[i] = plain_sighting(original, poses, i);
    const double depth = fabs(growth->sightings[i].depth);
    keep_least(&growth->camera_depths[original->observation_poses[i]], depth);
    keep_least(&growth->point_depths[original->observation_points[i]], depth);
  }
  free(poses);
}

static int64_t original_point(const Growth *growth, int64_t point) {
  return point * growth->original->point_count / growth->recipe->points;
}

static int64_t original_length(const Growth *growth, int64_t point) {
  const int64_t *start = growth->tracks.starts + original_point(growth, point);
  return start[1] - start[0];
}

/* How many copies of each original camera see the point. */
static int64_t multiplicity(const Growth *growth, int64_t point) {
  const int64_t most = growth->recipe->cameras / growth->original->pose_count;
  const double wanted = 1 + floor(growth->gain * growth->weights[point]);
  return wanted < (double)most ? (int64_t)wanted : most;
}

static uint64_t draws_before_point(const Growth *growth, int64_t point) {
  const int64_t new_cameras = growth->recipe->cameras - growth->original->pose_count;
  return new_cameras * DRAWS_PER_CAMERA + point * DRAWS_PER_POINT;
}

static void copy_points(Growth *growth) {
  const int64_t count = growth->recipe->points;
  growth->points = must_allocate(count, 3 * sizeof(double));
  growth->weights = must_allocate(count, sizeof(double));
#pragma omp parallel for
  for (int64_t i = 0; i < count; i++) {
    Draws draws = draws_after(growth->recipe->seed, draws_before_point(growth, i));
    const int64_t source = original_point(growth, i);
    vector_store(vector_shaken(vector_load(growth->original->points + 3 * source),
                               POINT_NUDGE * growth->point_depths[source], draw_bell, &draws),
                 growth->points + 3 * i);
    growth->weights[i] = draw_heavy_tail(&draws, COPIES_TAIL);
  }
}

/* Bisects for the gain that comes nearest to the observations asked for, and returns their number.
 */
static int64_t choose_gain(Growth *growth) {
  double low = 0, high = HIGHEST_GAIN;
  int64_t total = 0;
  for (int round = 0; round < 32; round++) {
    growth->gain = (low + high) / 2;
    total = 0;
#pragma omp parallel for reduction(+ : total)
    for (int64_t i = 0; i < growth->recipe->points; i++)
      total += multiplicity(growth, i) * original_length(growth, i);
    if (total < growth->recipe->observations)
      low = growth->gain;
    else
      high = growth->gain;
  }
  return total;
}

/* Camera i is a copy of i modulo the original count. The originals come first and stay put. */
static void copy_cameras(const Growth *growth, Scene *scene) {
  const sheaf_arrays *original = growth->original;
  Draws draws = draws_after(growth->recipe->seed, 0);
  for (int64_t i = 0; i < scene->camera_count; i++) {
    const int64_t source = i % original->pose_count, lens = original->pose_cameras[source];
    double *pose = scene->poses + 6 * i, *intrinsics = scene->intrinsics + 3 * i;
    memcpy(pose, original->poses + 6 * source, 6 * sizeof *pose);
    memcpy(intrinsics, original->intrinsics + original->intrinsics_stride * lens,
           3 * sizeof *intrinsics);
    if (i == source) continue;
    const double sigma = CAMERA_NUDGE * growth->camera_depths[source];
    vector_store(vector_shaken(vector_load(pose + 3), sigma, draw_bell, &draws), pose + 3);
    intrinsics[0] *= 1 + FOCAL_NUDGE * draw_bell(&draws);
  }
}

/* From each original viewer's family of copies, a run that starts anywhere and wraps around. */
static Viewer *choose_viewers(const Growth *growth, int64_t point, Draws *draws) {
  const int64_t stride = growth->original->pose_count, run = multiplicity(growth, point);
  const int64_t length = original_length(growth, point);
  const int32_t *track =
      growth->tracks.members + growth->tracks.starts[original_point(growth, point)];
  Viewer *viewers = must_allocate(length * run, sizeof *viewers), *next = viewers;
  for (int64_t j = 0; j < length; j++) {
    const int64_t camera = growth->original->observation_poses[track[j]];
    const int64_t family = (growth->recipe->cameras - 1 - camera) / stride + 1;
    const int64_t first = (int64_t)(draw_uniform(draws) * (double)family);
    for (int64_t k = first; k < first + run; k++)
      *next++ = (Viewer){(int32_t)(camera + k % family * stride), track[j]};
  }
  qsort(viewers, length * run, sizeof *viewers, compare_camera_numbers);
  return viewers;
}

/* The seven digits that BAL's files give a pixel. */
static double as_published(double pixel) {
  char text[32];
  snprintf(text, sizeof text, "%.6e", pixel);
  return strtod(text, NULL);
}

static void observe_point(const Growth *growth, int64_t point, const PlainPose *poses,
                          const int64_t *starts, Draws draws, Scene *scene) {
  Viewer *viewers = choose_viewers(growth, point, &draws);
  for (int64_t i = starts[point]; i < starts[point + 1]; i++) {
    const Viewer viewer = viewers[i - starts[point]];
    const double *residual = growth->sightings[viewer.observation].residual;
    double local[3], *pixel = scene->pixels + 2 * i;
    plain_transform(&poses[viewer.camera], scene->points + 3 * point, local);
    plain_project(SHEAF_CAMERA_BAL, scene->intrinsics + 3 * (int64_t)viewer.camera, local, pixel);
    for (int k = 0; k < 2; k++)
      pixel[k] = as_published(pixel[k] + (PIXEL_NOISE * draw_bell(&draws) - residual[k]));
    scene->observation_poses[i] = viewer.camera;
    scene->observation_points[i] = (int32_t)point;
  }
  free(viewers);
}

static void observe_points(const Growth *growth, Scene *scene) {
  const int64_t count = scene->point_count;
  int64_t *starts = must_allocate(count + 1, sizeof *starts);
  uint64_t *drawn = must_allocate(count + 1, sizeof *drawn);
  drawn[0] = draws_before_point(growth, count);
  for (int64_t i = 0; i < count; i++) {
    const int64_t length = original_length(growth, i), grown = length * multiplicity(growth, i);
    starts[i + 1] = starts[i] + grown;
    drawn[i + 1] = drawn[i] + length + grown * DRAWS_PER_PIXEL;
  }
  PlainPose *poses =
      plain_poses(&(sheaf_arrays){.pose_count = scene->camera_count, .poses = scene->poses});
#pragma omp parallel for schedule(dynamic, 1024)
  for (int64_t i = 0; i < count; i++)
    observe_point(growth, i, poses, starts, draws_after(growth->recipe->seed, drawn[i]), scene);
  free(poses);
  free(drawn);
  free(starts);
}

static bool can_grow(const Recipe *recipe, const sheaf_arrays *original, sheaf_error *error) {
  for (int64_t i = 0; i < original->camera_count; i++)
    if (original->camera_models[i] != SHEAF_CAMERA_BAL)
      return set_error(error, SHEAF_UNSUPPORTED,
                       "%s has %s cameras; only BAL's can be grown, so convert it first",
                       recipe->like, sheaf_camera_model_name(original->camera_models[i]));
  if (!original->observation_count)
    return set_error(error, SHEAF_BAD_INPUT, "%s has no observations to copy", recipe->like);
  return recipe->cameras >= original->pose_count ||
         set_error(error, SHEAF_BAD_OPTION, "ask for at least the %s cameras that %s has",
                   count_text(original->pose_count).text, recipe->like);
}

bool grow_problem(const Recipe *recipe, const sheaf_arrays *original, sheaf_problem **problem,
                  sheaf_error *error) {
  if (!can_grow(recipe, original, error)) return false;
  Growth growth = {.recipe = recipe, .original = original};
  study_original(&growth);
  copy_points(&growth);
  Scene scene = scene_allocate(recipe->cameras, recipe->points, choose_gain(&growth));
  free(scene.points);
  scene.points = growth.points;
  copy_cameras(&growth, &scene);
  observe_points(&growth, &scene);
  point_tracks_free(&growth.tracks);
  free(growth.sightings);
  free(growth.camera_depths);
  free(growth.point_depths);
  free(growth.weights);
  return scene_to_problem(&scene, problem, error);
}
