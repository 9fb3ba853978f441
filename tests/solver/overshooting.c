/* Steps that land on the cost that they began with, such as one that overshoots. */
#include "support/scenes.h"
#include "support/testing.h"

#include <math.h>
#include <stdio.h>

static const SceneRecipe FAR_START = {
    .poses = 10, .points = 200, .longest = 4, .noise = 0.5, .disturbance = 50, .seed = 1};
static const char EXACT_STEPS[] = "precision=fp64 linear_solver=dense_schur point_iterations=0";

/* As a share of the cost. */
static double first_gain(const char *preset, double radius) {
  sheaf_problem *problem = make_scene(FAR_START);
  sheaf_solver *solver =
      make_solver(problem, "%s preset=%s num_iterations=1 initial_trust_region_radius=%.17g",
                  EXACT_STEPS, preset, radius);
  const sheaf_summary *summary = solve_checked(solver);
  const double gain = summary->iterations[1].cost_change / summary->initial_cost;
  sheaf_solver_free(solver);
  sheaf_problem_free(problem);
  return gain;
}

/* Of the cost, when a solve ends whose first step gains nothing. Bisection finds its radius. */
static double share_left_after_idle_step(const char *preset) {
  double gaining = 1e-2;
  double losing = 1e8;
  assert_true(first_gain(preset, gaining) > 0 && first_gain(preset, losing) < 0);
  double radius = losing;
  double gain = -1;
  for (int round = 0; round < 60 && fabs(gain) > 5e-7; round++) {
    radius = sqrt(gaining * losing);
    gain = first_gain(preset, radius);
    *(gain > 0 ? &gaining : &losing) = radius;
  }
  assert_near(gain, 0, 5e-7);
  char options[128];
  snprintf(options, sizeof options, "preset=%s initial_trust_region_radius=%.17g", preset, radius);
  sheaf_problem *start = make_scene(FAR_START);
  const double share = final_cost_of(FAR_START, EXACT_STEPS, options) / plain_cost_of(start);
  sheaf_problem_free(start);
  return share;
}

static void the_solve_goes_on(void **state) {
  (void)state;
  assert_near(share_left_after_idle_step("none"), 0, 0.01);
}

static void the_preset_stops_as_ceres_does(void **state) {
  (void)state;
  assert_near(share_left_after_idle_step("ceres"), 1, 1e-10);
}

/* So short a step is lost in rounding, yet the model promises more than a tolerance of 0. */
static void an_unchanged_cost_ends_the_solve(void **state) {
  (void)state;
  sheaf_problem *problem = make_scene(FAR_START);
  sheaf_solver *solver = make_solver(
      problem, "%s function_tolerance=0 parameter_tolerance=0 initial_trust_region_radius=1e-25",
      EXACT_STEPS);
  const sheaf_summary *summary = solve_checked(solver);
  assert_int_equal(summary->termination, SHEAF_CONVERGED);
  assert_contains(summary->reason, "function_tolerance");
  assert_near(summary->iterations[summary->iteration_count - 1].cost_change, 0, 0);
  sheaf_solver_free(solver);
  sheaf_problem_free(problem);
}

int main(int argc, char **argv) {
  if (!use_backend(argc, argv)) return EXIT_SKIPPED;
  const struct CMUnitTest tests[] = {cmocka_unit_test(the_solve_goes_on),
                                     cmocka_unit_test(the_preset_stops_as_ceres_does),
                                     cmocka_unit_test(an_unchanged_cost_ends_the_solve)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
