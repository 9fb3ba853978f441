/* The Ceres driver keeps the protocol of a sweep's peers. */
#include "common/json.h"
#include "running.h"
#include "support/program.h"
#include "support/scratch.h"
#include "support/testing.h"

static const char *scene;

static int generate_scene(void **state) {
  (void)state;
  scene = scratch_path("scene.txt");
  return run_sheaf("datasets", "generate", scene, "--shape", "orbit", "--cameras", "8", "--points",
                   "300", "--seed", "1")
      .status;
}

static void check_status(const char *options, int exit_status, const char *status) {
  json_t *log = run_driver(scene, options, exit_status);
  assert_string_equal(json_text_at(log, "status", ""), status);
  json_decref(log);
}

static void the_output_has_the_logged_cost(void **state) {
  (void)state;
  json_t *log = run_driver(scene, "linear-solver=Dense-Schur", 0);
  const Outcome outcome = run_sheaf("datasets", "info", scratch_path("refined.txt"), "--json");
  json_t *info = json_loads(outcome.out, 0, NULL);
  const double cost = json_number_at(log, "final_cost", 0);
  assert_near(json_number_at(info, "cost", -1), cost, 1e-9 * cost);
  assert_true(cost < json_number_at(log, "initial_cost", 0) / 2);

  const json_t *steps = json_object_get(log, "iterations");
  const json_t *last = json_array_get(steps, json_array_size(steps) - 1);
  assert_near(json_number_at(last, "cost", 0), cost, 1e-9 * cost);
  assert_true(json_number_at(last, "seconds", 1e9) <=
              json_number_at(json_object_get(log, "seconds"), "solve", 0));
  json_decref(info);
  json_decref(log);
}

static void each_way_to_stop_has_its_status(void **state) {
  (void)state;
  check_status("function_tolerance=0.1", 0, "converged");
  check_status("num_iterations=1", 0, "iteration_limit");
  check_status("target_cost=1e30", 0, "target_reached");
  check_status("max_solver_time=0", 0, "time_limit");
}

static void what_ceres_lacks_is_logged_as_unsupported(void **state) {
  (void)state;
  check_status("preconditioner=two_grid", 2, "unsupported");
  check_status("linear_solver=iterative_schur backend=cuda", 2, "unsupported");
  check_status("linear_solver=iterative_schur precision=fp32", 2, "unsupported");
}

static void mistakes_are_named(void **state) {
  (void)state;
  Outcome outcome = run_program(CERES_DRIVER, scene, "--eta=0,1");
  assert_exit(outcome, 2);
  assert_contains(outcome.err, "eta needs a number");
  outcome = run_program(CERES_DRIVER, scratch_path("absent.txt"));
  assert_exit(outcome, 2);
  assert_contains(outcome.err, "absent.txt");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(the_output_has_the_logged_cost),
      cmocka_unit_test(each_way_to_stop_has_its_status),
      cmocka_unit_test(what_ceres_lacks_is_logged_as_unsupported),
      cmocka_unit_test(mistakes_are_named),
  };
  return cmocka_run_group_tests(tests, generate_scene, NULL);
}
