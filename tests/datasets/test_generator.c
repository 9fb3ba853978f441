#include "datasets/content_hash.h"
#include "datasets/recipe.h"
#include "datasets/survey.h"
#include "formats/fixtures.h"

#include <omp.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static const char *const SHAPE_NAMES[] = {"orbit", "street", "aerial"};

static sheaf_problem *generated(const char *kind, int cameras, int points, int seed) {
  char name[512];
  snprintf(name, sizeof name, "generated:%s,cameras=%d,points=%d,seed=%d", kind, cameras, points,
           seed);
  sheaf_problem *problem = NULL;
  sheaf_error error;
  if (!recipe_make_named(name, &problem, &error)) fail_msg("%s", error.message);
  return problem;
}

static void scenes_of_every_size_are_sound(void **state) {
  (void)state;
  const int sizes[] = {2, 3, 7, 33, 400};
  for (int i = 0; i < 15; i++) {
    const int cameras = sizes[i / 3], points = 30 * cameras + 1;
    sheaf_problem *problem = generated(SHAPE_NAMES[i % 3], cameras, points, i);
    const sheaf_arrays *arrays = sheaf_problem_arrays(problem);
    assert_int_equal(arrays->pose_count, cameras);
    assert_int_equal(arrays->point_count, points);
    const Survey survey = survey_problem(arrays);
    assert_int_equal(survey.components, 1);
    assert_int_equal(survey.blind_cameras + survey.behind + survey.repeated, 0);
    assert_true(survey.shortest_track >= 2);
    /* It starts a few pixels off: well above its noise, and within reach. */
    assert_in_range(sqrt(2 * cost_of(problem) / (double)arrays->observation_count), 2, 20);
    sheaf_problem_free(problem);
  }
}

static Sha256 hash_of(const char *kind, int seed, int threads) {
  omp_set_num_threads(threads);
  sheaf_problem *problem = generated(kind, 50, 9000, seed);
  const Sha256 hash = content_hash(sheaf_problem_arrays(problem));
  sheaf_problem_free(problem);
  return hash;
}

static void the_seed_alone_decides_the_scene(void **state) {
  (void)state;
  const char *const kinds[] = {"orbit", "street", "aerial", "like=sample.txt"};
  for (int i = 0; i < 4; i++) {
    assert_string_equal(hash_of(kinds[i], 1, 1).hex, hash_of(kinds[i], 1, 3).hex);
    assert_string_not_equal(hash_of(kinds[i], 1, 1).hex, hash_of(kinds[i], 2, 1).hex);
  }
}

/* The most by which the numbers of two cameras that share a point differ, the short way round. */
static int widest_link(const char *shape, int cameras) {
  sheaf_problem *problem = generated(shape, cameras, 20 * cameras, 1);
  const sheaf_arrays *arrays = sheaf_problem_arrays(problem);
  int widest = 0;
  for (int64_t i = 0, first = 0; i < arrays->observation_count; i++) {
    if (arrays->observation_points[i] != arrays->observation_points[first]) first = i;
    const int gap = abs(arrays->observation_poses[i] - arrays->observation_poses[first]);
    if (gap > widest && gap <= cameras / 2) widest = gap;
  }
  sheaf_problem_free(problem);
  return widest;
}

static void a_street_is_a_chain_and_an_orbit_is_not(void **state) {
  (void)state;
  assert_in_range(widest_link("street", 1000), 2, 40);
  assert_true(widest_link("orbit", 1000) > 250);
}

/* A scene without drift has the same draws otherwise, so the difference is the drift itself. */
static void a_street_drifts_far_while_its_residuals_stay_small(void **state) {
  (void)state;
  Recipe recipe = {.cameras = 2000, .points = 8000, .seed = 1};
  assert_true(recipe_set(&recipe, "shape", "street", NULL));
  sheaf_problem *drifted = NULL, *straight = NULL;
  assert_true(recipe_make(&recipe, &drifted, NULL));
  Shape steady = *recipe.shape;
  steady.drift = 0;
  recipe.shape = &steady;
  assert_true(recipe_make(&recipe, &straight, NULL));
  double offsets[2];
  for (int end = 0; end < 2; end++) {
    const int start = 6 * (end ? 1999 : 20);
    offsets[end] =
        vector_length(vector_minus(pose_centre(sheaf_problem_arrays(drifted)->poses + start),
                                   pose_centre(sheaf_problem_arrays(straight)->poses + start)));
  }
  assert_true(offsets[0] < 0.5 && offsets[1] > 20); /* in strides */
  assert_true(cost_of(drifted) < 2 * cost_of(straight));
  sheaf_problem_free(drifted);
  sheaf_problem_free(straight);
}

static void the_command_writes_the_recipes_problem(void **state) {
  (void)state;
  assert_exit(run_sheaf("datasets", "generate", "out.txt", "--shape", "Aerial", "--cameras", "30",
                        "--points=1e3", "--observations", "3333", "--seed", "5"),
              0);
  sheaf_problem *written = must_read("out.txt");
  sheaf_problem *expected = generated("aerial,observations=3333", 30, 1000, 5);
  assert_same_problem(written, expected);
  assert_int_equal(sheaf_problem_arrays(written)->observation_count, 3333);
  sheaf_problem_free(written);
  sheaf_problem_free(expected);
}

static void impossible_recipes_are_refused(void **state) {
  (void)state;
  const char *const cases[][2] = {
      {"--shape=cube", "orbit, street, aerial"}, {"--cameras=1", "from 2"},
      {"--points=2.5", "whole number"},          {"--points=1e12", "1,000,000,000"},
      {"--observations=11", "from 20 to 50"},    {"--like=sample.txt", "either"},
      {"--colour=red", "unknown option"},
  };
  for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
    const Outcome outcome = run_sheaf("datasets", "generate", "never.txt", "--shape=orbit",
                                      "--cameras=5", "--points=10", cases[i][0]);
    assert_exit(outcome, 2);
    assert_contains(outcome.err, cases[i][1]);
  }
  assert_int_not_equal(access("never.txt", F_OK), 0);
}

int main(void) {
  scratch_write("sample.txt", SAMPLE_BAL);
  if (chdir(scratch_path(".")) != 0) return EXIT_FAILURE;
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(scenes_of_every_size_are_sound),
      cmocka_unit_test(the_seed_alone_decides_the_scene),
      cmocka_unit_test(a_street_is_a_chain_and_an_orbit_is_not),
      cmocka_unit_test(a_street_drifts_far_while_its_residuals_stay_small),
      cmocka_unit_test(the_command_writes_the_recipes_problem),
      cmocka_unit_test(impossible_recipes_are_refused),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
