/* Generated scenes. Pixels are projections of a true scene plus noise, and the parameters start
 * where a reconstruction might have left them. */
#include "common/memory.h"
#include "common/message.h"
#include "common/text.h"
#include "datasets/recipe.h"
#include "datasets/scene.h"
#include "runlog/plain_camera.h"

#include <stdlib.h>
#include <sys/param.h>

enum { FOR_STANCES, FOR_LENSES, FOR_DRIFT, FOR_LENGTHS, FOR_POINTS };
enum { USUAL_TRACK_LENGTH = 5, PARALLEL_POINTS = 4096 };

static const double PIXEL_NOISE = 0.5;
static const double START_ERROR = 2e-3; /* radians, or a share of the depth or the focal length */
static const double TRACK_TAIL = 2.2;
/* Longer chains drift more slowly, so that their ends stay within reach of the optimum. */
static const double FRAMES_AT_FULL_DRIFT = 2000;

/* A true camera, and the similarity by which the reconstruction has strayed around it. */
typedef struct TrueCamera {
  PlainPose pose;
  double intrinsics[3];
  Stance strayed;
  double strayed_scale;
} TrueCamera;

static int64_t track_length(float weight, double gain, int64_t longest) {
  const double length = 2 + gain * weight;
  return length < (double)longest ? (int64_t)length : longest;
}

static int64_t total_length(const float *weights, int64_t points, double gain, int64_t longest) {
  int64_t total = 0;
#pragma omp parallel for reduction(+ : total) if (points > 16 * (int64_t)PARALLEL_POINTS)
  for (int64_t i = 0; i < points; i++) total += track_length(weights[i], gain, longest);
  return total;
}

/* Where each track starts. Lengths are heavy-tailed, with the gain found by bisection; the points
 * whose lengths differ between its two ends make up the exact total. */
static int64_t *plan_tracks(const Recipe *recipe, int64_t observations, int64_t longest) {
  const int64_t points = recipe->points;
  float *weights = must_allocate(points, sizeof *weights);
#pragma omp parallel for if (points > PARALLEL_POINTS)
  for (int64_t i = 0; i < points; i++) {
    Draws draws = draws_for(recipe->seed, FOR_LENGTHS, i);
    weights[i] = (float)(1e-6 + draw_heavy_tail(&draws, TRACK_TAIL));
  }
  double low = 1e-12, high = 2e6 * (double)longest;
  for (int round = 0; round < 24; round++) {
    const double gain = sqrt(low * high);
    *(total_length(weights, points, gain, longest) <= observations ? &low : &high) = gain;
  }
  int64_t *starts = must_allocate(points + 1, sizeof *starts);
  int64_t missing = observations - total_length(weights, points, low, longest);
  for (int64_t i = 0; i < points; i++) {
    const int64_t length = track_length(weights[i], low, longest);
    const int64_t extra = MIN(missing, track_length(weights[i], high, longest) - length);
    missing -= extra;
    starts[i + 1] = starts[i] + length + extra;
  }
  free(weights);
  return starts;
}

static Vector stray(const TrueCamera *camera, const Stance *stance, Vector point) {
  const Vector offset = turn_apply(camera->strayed.turn, vector_minus(point, stance->centre));
  return vector_plus(camera->strayed.centre, vector_scaled(camera->strayed_scale, offset));
}

/* Each frame is placed from the one before, so errors of heading and scale add up. */
static void accumulate_drift(const Recipe *recipe, const Stance *stances, TrueCamera *cameras) {
  const double sigma =
      recipe->shape->drift * sqrt(fmin(1, FRAMES_AT_FULL_DRIFT / (double)recipe->cameras));
  Draws draws = draws_for(recipe->seed, FOR_DRIFT, 0);
  cameras[0].strayed = (Stance){turn_of((Vector){0}), stances[0].centre};
  cameras[0].strayed_scale = 1;
  for (int64_t i = 1; i < recipe->cameras; i++) {
    const TrueCamera *previous = &cameras[i - 1];
    const Turn slip = turn_of(vector_shaken((Vector){0}, sigma, draw_bell, &draws));
    cameras[i].strayed.turn = turn_product(slip, previous->strayed.turn);
    cameras[i].strayed.centre = stray(previous, &stances[i - 1], stances[i].centre);
    cameras[i].strayed_scale = previous->strayed_scale * exp(sigma * draw_bell(&draws));
  }
}

static void make_camera(const Recipe *recipe, int64_t index, Stance stance, TrueCamera *camera,
                        Scene *scene) {
  Draws draws = draws_for(recipe->seed, FOR_LENSES, index);
  double pose[6];
  pose_from_stance(pose, stance);
  camera->pose = plain_pose(pose);
  camera->intrinsics[0] = recipe->shape->focal_length * (1 + 0.02 * draw_bell(&draws));
  camera->intrinsics[1] = -0.03 + 0.003 * draw_bell(&draws);
  camera->intrinsics[2] = 0.005 + 0.001 * draw_bell(&draws);

  const Turn error = turn_of(vector_shaken((Vector){0}, START_ERROR, draw_bell, &draws));
  const Stance start = {
      turn_product(camera->strayed.turn, turn_product(stance.turn, error)),
      vector_shaken(camera->strayed.centre, START_ERROR * recipe->shape->depth, draw_bell, &draws)};
  pose_from_stance(scene->poses + 6 * index, start);
  double *intrinsics = scene->intrinsics + 3 * index;
  intrinsics[0] = camera->intrinsics[0] * (1 + START_ERROR * draw_bell(&draws));
  intrinsics[1] = -0.03;
  intrinsics[2] = 0.005;
}

static void make_point(const Recipe *recipe, int64_t index, const Stance *stances,
                       const TrueCamera *cameras, const int64_t *starts, Scene *scene) {
  Draws draws = draws_for(recipe->seed, FOR_POINTS, index);
  const int64_t length = starts[index + 1] - starts[index];
  const int64_t anchor = index * recipe->cameras / recipe->points;
  int32_t *viewers = scene->observation_poses + starts[index];
  const Vector point =
      recipe->shape->place_point(stances, recipe->cameras, anchor, length, &draws, viewers);
  for (int64_t i = starts[index]; i < starts[index + 1]; i++) {
    const TrueCamera *camera = &cameras[scene->observation_poses[i]];
    double local[3], *pixel = scene->pixels + 2 * i;
    plain_transform(&camera->pose, (double[3]){point.x, point.y, point.z}, local);
    plain_project(SHEAF_CAMERA_BAL, camera->intrinsics, local, pixel);
    /* Thousandths of a pixel keep the text file short. */
    for (int k = 0; k < 2; k++)
      pixel[k] = round(1000 * (pixel[k] + PIXEL_NOISE * draw_bell(&draws))) / 1000;
    scene->observation_points[i] = (int32_t)index;
  }
  const int32_t middle = viewers[length / 2];
  const Vector start = stray(&cameras[middle], &stances[middle], point);
  vector_store(vector_shaken(start, START_ERROR * recipe->shape->depth, draw_bell, &draws),
               scene->points + 3 * index);
}

bool synthesize_problem(const Recipe *recipe, sheaf_problem **problem, sheaf_error *error) {
  const int64_t points = recipe->points, longest = recipe->shape->longest_track(recipe->cameras);
  const int64_t observations =
      recipe->observations ? recipe->observations : points * MIN(USUAL_TRACK_LENGTH, longest);
  if (observations < 2 * points || observations > longest * points)
    return set_error(error, SHEAF_BAD_OPTION,
                     "these cameras and points allow from %s to %s observations in the shape %s",
                     count_text(2 * points).text, count_text(longest * points).text,
                     recipe->shape->name);

  Scene scene = scene_allocate(recipe->cameras, points, observations);
  Stance *stances = must_allocate(recipe->cameras, sizeof *stances);
  TrueCamera *cameras = must_allocate(recipe->cameras, sizeof *cameras);
  Draws draws = draws_for(recipe->seed, FOR_STANCES, 0);
  recipe->shape->place_cameras(stances, recipe->cameras, &draws);
  accumulate_drift(recipe, stances, cameras);
  for (int64_t i = 0; i < recipe->cameras; i++)
    make_camera(recipe, i, stances[i], &cameras[i], &scene);

  int64_t *starts = plan_tracks(recipe, observations, longest);
#pragma omp parallel for if (points > PARALLEL_POINTS)
  for (int64_t i = 0; i < points; i++) make_point(recipe, i, stances, cameras, starts, &scene);
  free(starts);
  free(cameras);
  free(stances);
  return scene_to_problem(&scene, problem, error);
}
