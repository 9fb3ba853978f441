#include "datasets/preparation.h"

#include "common/memory.h"
#include "common/message.h"
#include "common/select.h"
#include "common/text.h"
#include "datasets/geometry.h"
#include "runlog/plain_camera.h"

#include <stdlib.h>

enum { NORMALIZE, ROTATION_SIGMA, TRANSLATION_SIGMA, POINT_SIGMA, RANDOM_SEED, MIN_DEPTH };

static const sheaf_option_info OPTIONS[] = {
    [NORMALIZE] = {"normalize", SHEAF_OPTION_BOOLEAN, "false",
                   (const char *const[]){"false", "true", NULL},
                   "move the points' median to the origin, and scale their spread to 100"},
    [ROTATION_SIGMA] = {"rotation_sigma", SHEAF_OPTION_NUMBER, "0", NULL,
                        "Gaussian noise on each angle-axis, in radians"},
    [TRANSLATION_SIGMA] = {"translation_sigma", SHEAF_OPTION_NUMBER, "0", NULL,
                           "Gaussian noise on each camera's position"},
    [POINT_SIGMA] = {"point_sigma", SHEAF_OPTION_NUMBER, "0", NULL, "Gaussian noise on each point"},
    [RANDOM_SEED] = {"random_seed", SHEAF_OPTION_INTEGER, "0", NULL, "the seed of that noise"},
    [MIN_DEPTH] = {"min_depth", SHEAF_OPTION_NUMBER, "none", NULL,
                   "drop observations at a smaller depth; 0 drops those behind their camera"},
};

const sheaf_option_info *preparation_option_at(size_t index) {
  return index < COUNT_OF(OPTIONS) ? &OPTIONS[index] : NULL;
}

const sheaf_option_info *preparation_option(const char *name) {
  for (size_t i = 0; i < COUNT_OF(OPTIONS); i++)
    if (text_same_name(name, OPTIONS[i].name)) return &OPTIONS[i];
  return NULL;
}

static bool read_amount(const char *text, double *amount) {
  const bool valid = text_to_number(text, amount) && *amount >= 0;
  *amount = fabs(*amount); /* one spelling of zero */
  return valid;
}

static bool read_value(Preparation *preparation, ptrdiff_t option, const char *text) {
  switch (option) {
  case NORMALIZE:
    preparation->normalize = text_same_name(text, "true");
    return preparation->normalize || text_same_name(text, "false");
  case ROTATION_SIGMA: return read_amount(text, &preparation->rotation_sigma);
  case TRANSLATION_SIGMA: return read_amount(text, &preparation->translation_sigma);
  case POINT_SIGMA: return read_amount(text, &preparation->point_sigma);
  case RANDOM_SEED:
    return text_to_integer(text, &preparation->random_seed) && preparation->random_seed >= 0;
  default:
    preparation->drops = !text_same_name(text, "none");
    return !preparation->drops || read_amount(text, &preparation->min_depth);
  }
}

bool preparation_set(Preparation *preparation, const char *name, const char *value,
                     sheaf_error *error) {
  const sheaf_option_info *option = preparation_option(name);
  if (!option) return set_error(error, SHEAF_BAD_OPTION, "unknown option '%s'", name);
  Preparation changed = *preparation;
  if (!read_value(&changed, option - OPTIONS, value))
    return set_error(error, SHEAF_BAD_OPTION, "%s needs %s, not '%s'", option->name,
                     option->type == SHEAF_OPTION_BOOLEAN   ? "true or false"
                     : option->type == SHEAF_OPTION_INTEGER ? "a whole number, 0 or more"
                                                            : "a number such as 0.01, 0 or more",
                     value);
  *preparation = changed;
  return true;
}

static bool perturbs(const Preparation *preparation) {
  return preparation->rotation_sigma > 0 || preparation->translation_sigma > 0 ||
         preparation->point_sigma > 0;
}

static void add_setting(char **text, int option, const char *value) {
  text_append(text, "%s%s=%s", **text ? "," : "", OPTIONS[option].name, value);
}

char *preparation_text(const Preparation *preparation) {
  char *text = text_copy(""), *seed = text_format("%jd", (intmax_t)preparation->random_seed);
  const double sigmas[] = {preparation->rotation_sigma, preparation->translation_sigma,
                           preparation->point_sigma};
  if (preparation->normalize) add_setting(&text, NORMALIZE, "true");
  for (int i = 0; i < 3; i++)
    if (sigmas[i] > 0) add_setting(&text, ROTATION_SIGMA + i, number_text(sigmas[i]).text);
  if (perturbs(preparation)) add_setting(&text, RANDOM_SEED, seed);
  if (preparation->drops) add_setting(&text, MIN_DEPTH, number_text(preparation->min_depth).text);
  free(seed);
  return text;
}

/* Of an even number of values, Ceres's example takes the upper middle one, and so does this. */
static void normalize(const sheaf_arrays *arrays, double *poses, double *points) {
  const int64_t count = arrays->point_count;
  if (!count) return;
  double *values = must_allocate(count, sizeof *values), median[3];
  for (int axis = 0; axis < 3; axis++) {
    for (int64_t i = 0; i < count; i++) values[i] = points[3 * i + axis];
    median[axis] = value_at_rank(values, count, count / 2);
  }
  const Vector origin = vector_load(median);
  for (int64_t i = 0; i < count; i++) {
    const Vector offset = vector_minus(vector_load(points + 3 * i), origin);
    values[i] = fabs(offset.x) + fabs(offset.y) + fabs(offset.z);
  }
  const double spread = value_at_rank(values, count, count / 2);
  const double scale = spread > 0 ? 100 / spread : 1;
  free(values);

  for (double *point = points; point < points + 3 * count; point += 3)
    vector_store(vector_scaled(scale, vector_minus(vector_load(point), origin)), point);
  for (double *pose = poses; pose < poses + 6 * arrays->pose_count; pose += 6)
    pose_move_to(pose, vector_scaled(scale, vector_minus(pose_centre(pose), origin)));
}

/* A camera turns about its own centre. */
static void perturb(const Preparation *preparation, const sheaf_arrays *arrays, double *poses,
                    double *points) {
  enum { FOR_POSES, FOR_POINTS };
  const bool moves_poses = preparation->rotation_sigma > 0 || preparation->translation_sigma > 0;
  for (int64_t i = 0; moves_poses && i < arrays->pose_count; i++) {
    Draws draws = draws_for(preparation->random_seed, FOR_POSES, i);
    double *pose = poses + 6 * i;
    const Vector centre = pose_centre(pose);
    vector_store(vector_shaken(vector_load(pose), preparation->rotation_sigma, draw_normal, &draws),
                 pose);
    pose_move_to(pose, vector_shaken(centre, preparation->translation_sigma, draw_normal, &draws));
  }
#pragma omp parallel for
  for (int64_t i = 0; i < arrays->point_count; i++) {
    Draws draws = draws_for(preparation->random_seed, FOR_POINTS, i);
    double *point = points + 3 * i;
    vector_store(vector_shaken(vector_load(point), preparation->point_sigma, draw_normal, &draws),
                 point);
  }
}

static bool move_scene(const Preparation *preparation, sheaf_problem *problem, sheaf_error *error) {
  const sheaf_arrays *arrays = sheaf_problem_arrays(problem);
  double *poses = must_copy(arrays->poses, arrays->pose_count, 6 * sizeof *poses);
  double *points = must_copy(arrays->points, arrays->point_count, 3 * sizeof *points);
  if (preparation->normalize) normalize(arrays, poses, points);
  if (perturbs(preparation)) perturb(preparation, arrays, poses, points);
  const bool done = sheaf_problem_set_parameters(problem, poses, NULL, points, error) == SHEAF_OK;
  free(poses);
  free(points);
  return done || locate_error(error, "the numbers are too large to normalize or disturb");
}

/* Points and cameras keep their numbers, even if nothing of them is left. */
static bool drop_near(double min_depth, sheaf_problem **problem, sheaf_error *error) {
  const sheaf_arrays *all = sheaf_problem_arrays(*problem);
  PlainPose *poses = plain_poses(all);
  int32_t *kept_poses = must_allocate(all->observation_count, sizeof *kept_poses);
  int32_t *kept_points = must_allocate(all->observation_count, sizeof *kept_points);
  double *pixels = must_allocate(all->observation_count, 2 * sizeof *pixels);
  int64_t count = 0;
  for (int64_t i = 0; i < all->observation_count; i++) {
    const double depth = plain_sighting(all, poses, i).depth;
    if (depth < min_depth || depth == 0) continue;
    kept_poses[count] = all->observation_poses[i];
    kept_points[count] = all->observation_points[i];
    for (int k = 0; k < 2; k++) pixels[2 * count + k] = all->pixels[2 * i + k];
    count++;
  }
  sheaf_arrays kept = *all;
  kept.observation_count = count;
  kept.observation_poses = kept_poses;
  kept.observation_points = kept_points;
  kept.pixels = pixels;
  sheaf_problem *smaller = NULL;
  const bool done =
      count == all->observation_count || sheaf_problem_create(&kept, &smaller, error) == SHEAF_OK;
  if (smaller) {
    sheaf_problem_free(*problem);
    *problem = smaller;
  }
  free(poses);
  free(kept_poses);
  free(kept_points);
  free(pixels);
  return done;
}

bool preparation_apply(const Preparation *preparation, sheaf_problem **problem,
                       sheaf_error *error) {
  const bool moves = preparation->normalize || perturbs(preparation);
  if (moves && !move_scene(preparation, *problem, error)) return false;
  return !preparation->drops || drop_near(preparation->min_depth, problem, error);
}
