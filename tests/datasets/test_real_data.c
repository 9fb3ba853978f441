#include "common/files.h"
#include "common/json.h"
#include "formats/fixtures.h"
#include "formats/references.h"

#include <math.h>
#include <stdlib.h>

static json_t *info_of(const char *input) {
  const Outcome outcome = run_sheaf("datasets", "info", input, "--json");
  assert_exit(outcome, 0);
  return json_loads(outcome.out, 0, NULL);
}

static void assert_member(const json_t *info, const char *key, double value, double tolerance) {
  check_near(json_number_at(info, key, NAN), value, tolerance, key, __FILE__, __LINE__);
}

static void info_agrees_with_the_references(void **state) {
  (void)state;
  for (const Reference *real = REFERENCES; real->path; real++) {
    json_t *info = info_of(test_data(real->path));
    assert_member(info, "cameras", (double)real->poses, 0);
    assert_member(info, "points", (double)real->points, 0);
    assert_member(info, "observations", (double)real->observations, 0);
    assert_member(info, "cost", real->initial_cost, 1e-9 * real->initial_cost + 1e-6);
    json_decref(info);
  }
}

/* A best known cost is found only if the content hash is the frozen one. */
static void the_benchmark_set_has_its_costs(void **state) {
  (void)state;
  const struct {
    const char *input;
    double observations, cost, digit, best;
  } SET[] = {
      {"ladybug-49", 31843, 850912.46068, 1e-5, 13344.244},
      {"trafalgar-21", 36455, 4413239.314, 1e-3, 30378.636},
      {"dubrovnik-16", 83718, 4185659.518, 1e-3, 18033.90},
      {"final-93", 287451, 5646900.249, 1e-3, 145545.06},
      {"generated:like=ladybug-49,cameras=1723,points=156502,observations=678718,seed=1", 678721,
       1.815642e7, 10, 319168.1},
  };
  for (size_t i = 0; i < sizeof SET / sizeof *SET; i++) {
    json_t *info = info_of(SET[i].input);
    assert_member(info, "observations", SET[i].observations, 0);
    assert_member(info, "cost", SET[i].cost, SET[i].digit);
    assert_member(info, "best_known_cost", SET[i].best, 0);
    if (i == 0)
      assert_member(json_object_get(info, "oddities"), "observations_behind_their_camera", 31, 0);
    json_decref(info);
  }
}

static void make_mirror(void) {
  const char *const families[] = {"ladybug", "trafalgar", "dubrovnik", "final"};
  char *folder = realpath(test_data("data/bal"), NULL);
  assert_true(make_folders(scratch_path("mirror"), NULL));
  for (int i = 0; i < 4; i++)
    assert_exit(run_program("ln", "-s", folder, scratch_path("mirror/%s", families[i])), 0);
  free(folder);
  setenv("SHEAF_MIRROR", scratch_path("mirror"), 1);
  setenv("SHEAF_CACHE", scratch_path("cache"), 1);
}

int main(void) {
  if (!test_data("")) return EXIT_SKIPPED;
  make_mirror();
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(info_agrees_with_the_references),
      cmocka_unit_test(the_benchmark_set_has_its_costs),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
