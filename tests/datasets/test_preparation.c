#include "datasets/content_hash.h"
#include "datasets/geometry.h"
#include "datasets/preparation.h"
#include "formats/fixtures.h"

#include <omp.h>
#include <stdlib.h>

static sheaf_problem *prepared(sheaf_problem *problem, Preparation preparation) {
  assert_true(preparation_apply(&preparation, &problem, NULL));
  return problem;
}

static sheaf_problem *scene(void) { return random_scene(3, 600, 2001, 6000, true); }

static void normalizing_moves_the_median_and_keeps_the_cost(void **state) {
  (void)state;
  /* The medians are (2, 20, -6), and the L1 distances from there 11, 2 and 24. */
  const char *path = scratch_write("three.txt", "1 3 0\n0 0 0 1 1 1 500 0 0\n"
                                                "1 10 -6\n2 20 -8\n5 40 -5\n");
  sheaf_problem *three = prepared(must_read(path), (Preparation){.normalize = true});
  const double offsets[] = {-1, -10, 0, 0, 0, -2, 3, 20, 1}, translation[] = {3, 21, -5};
  const sheaf_arrays *arrays = sheaf_problem_arrays(three);
  for (int i = 0; i < 9; i++) assert_near(arrays->points[i], offsets[i] * 100 / 11, 1e-12);
  for (int i = 0; i < 3; i++) assert_near(arrays->poses[3 + i], translation[i] * 100 / 11, 1e-12);
  sheaf_problem_free(three);

  sheaf_problem *problem = scene();
  const double cost = cost_of(problem);
  assert_near(cost_of(prepared(problem, (Preparation){.normalize = true})), cost, 1e-10 * cost);
  sheaf_problem_free(problem);
}

typedef struct Spread {
  double rotations, centres, points;
} Spread;

static double square_between(Vector a, Vector b) {
  return vector_dot(vector_minus(a, b), vector_minus(a, b));
}

static Spread spread_after(Preparation preparation) {
  sheaf_problem *still = scene(), *shaken = prepared(scene(), preparation);
  const sheaf_arrays *a = sheaf_problem_arrays(still), *b = sheaf_problem_arrays(shaken);
  Spread sums = {0};
  for (int64_t i = 0; i < 6 * a->pose_count; i += 6) {
    sums.rotations += square_between(vector_load(a->poses + i), vector_load(b->poses + i));
    sums.centres += square_between(pose_centre(a->poses + i), pose_centre(b->poses + i));
  }
  for (int64_t i = 0; i < 3 * a->point_count; i += 3)
    sums.points += square_between(vector_load(a->points + i), vector_load(b->points + i));
  const double poses = 3 * (double)a->pose_count, points = 3 * (double)a->point_count;
  sheaf_problem_free(still);
  sheaf_problem_free(shaken);
  return (Spread){sqrt(sums.rotations / poses), sqrt(sums.centres / poses),
                  sqrt(sums.points / points)};
}

static void each_noise_has_its_deviation_and_moves_nothing_else(void **state) {
  (void)state;
  const Spread cases[] = {{0.01, 0, 0}, {0, 0.5, 0}, {0, 0, 2}};
  for (const Spread *wanted = cases; wanted < cases + 3; wanted++) {
    const Spread found = spread_after((Preparation){.rotation_sigma = wanted->rotations,
                                                    .translation_sigma = wanted->centres,
                                                    .point_sigma = wanted->points});
    assert_near(found.rotations, wanted->rotations, 0.06 * wanted->rotations + 1e-12);
    assert_near(found.centres, wanted->centres, 0.06 * wanted->centres + 1e-12);
    assert_near(found.points, wanted->points, 0.06 * wanted->points + 1e-12);
  }
}

static Sha256 shaken_hash(int64_t seed, int threads) {
  omp_set_num_threads(threads);
  sheaf_problem *problem = prepared(
      scene(), (Preparation){.translation_sigma = 1, .point_sigma = 1, .random_seed = seed});
  const Sha256 hash = content_hash(sheaf_problem_arrays(problem));
  sheaf_problem_free(problem);
  return hash;
}

static void the_seed_alone_decides_the_noise(void **state) {
  (void)state;
  assert_string_equal(shaken_hash(7, 1).hex, shaken_hash(7, 3).hex);
  assert_string_not_equal(shaken_hash(7, 1).hex, shaken_hash(8, 1).hex);
}

static void drops_what_is_behind_or_too_near(void **state) {
  (void)state;
  const char *path = scratch_write("depths.txt", "1 4 4\n0 0 1 1\n0 1 2 2\n0 2 3 3\n0 3 4 4\n"
                                                 "0 0 0 0 0 0 500 0 0\n"
                                                 "0 0 1\n0 0 0\n0 0 -0.05\n0 0 -5\n");
  const double depths[] = {0, 0.1, 6};
  for (int i = 0; i < 3; i++) {
    sheaf_problem *problem =
        prepared(must_read(path), (Preparation){.drops = true, .min_depth = depths[i]});
    const sheaf_arrays *arrays = sheaf_problem_arrays(problem);
    assert_int_equal(arrays->point_count, 4);
    assert_int_equal(arrays->observation_count, 2 - i);
    if (i < 2) assert_int_equal(arrays->observation_points[0], 2 + i);
    if (i < 2) assert_near(arrays->pixels[1], 3 + i, 0);
    sheaf_problem_free(problem);
  }
}

static void assert_text(const Preparation *preparation, const char *expected) {
  char *text = preparation_text(preparation);
  assert_string_equal(text, expected);
  free(text);
}

static void every_spelling_has_one_text(void **state) {
  (void)state;
  Preparation preparation = {0};
  assert_true(preparation_set(&preparation, "random-seed", "4", NULL));
  assert_text(&preparation, "");
  assert_true(preparation_set(&preparation, "MIN_DEPTH", "-0", NULL));
  assert_true(preparation_set(&preparation, "point-sigma", "1.0e-2", NULL));
  assert_true(preparation_set(&preparation, "normalize", "True", NULL));
  const char *const bad[] = {"-1", "0,01", "nan", "", "1x"};
  for (int i = 0; i < 5; i++)
    assert_false(preparation_set(&preparation, "point_sigma", bad[i], NULL));
  assert_text(&preparation, "normalize=true,point_sigma=0.01,random_seed=4,min_depth=0");
}

static void an_overflow_is_not_blamed_on_the_file(void **state) {
  (void)state;
  sheaf_problem *problem = must_read(scratch_write("far.txt", "1 2 0\n0 0 0 1e308 1 1 500 0 0\n"
                                                              "1 1 -6\n2 2 -8\n"));
  sheaf_error error;
  assert_false(preparation_apply(&(Preparation){.normalize = true}, &problem, &error));
  assert_contains(error.message, "too large to normalize or disturb: pose 0");
  assert_true(sheaf_problem_arrays(problem)->poses[3] == 1e308);
  sheaf_problem_free(problem);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(normalizing_moves_the_median_and_keeps_the_cost),
      cmocka_unit_test(each_noise_has_its_deviation_and_moves_nothing_else),
      cmocka_unit_test(the_seed_alone_decides_the_noise),
      cmocka_unit_test(drops_what_is_behind_or_too_near),
      cmocka_unit_test(every_spelling_has_one_text),
      cmocka_unit_test(an_overflow_is_not_blamed_on_the_file),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
