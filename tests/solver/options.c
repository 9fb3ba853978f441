/* Options by name. */
#include "support/scenes.h"
#include "support/testing.h"

static void spellings_are_one_option(void **state) {
  (void)state;
  sheaf_options *options =
      make_options("Linear-Solver=ITERATIVE_SCHUR constant=Points,focal eta=+1E-2");
  assert_string_equal(sheaf_options_get(options, "linear_solver"), "iterative_schur");
  assert_string_equal(sheaf_options_get(options, "constant"), "focal,points");
  assert_string_equal(sheaf_options_get(options, "eta"), "0.01");
  assert_true(sheaf_options_given(options, "eta"));
  assert_false(sheaf_options_given(options, "loss"));
  sheaf_options_free(options);
}

static void given_options_override_the_preset_in_any_order(void **state) {
  (void)state;
  sheaf_options *options = make_options("num_iterations=7 preset=ceres");
  assert_string_equal(sheaf_options_get(options, "num_iterations"), "7");
  assert_string_equal(sheaf_options_get(options, "eta"), "0.1");
  assert_string_equal(sheaf_options_get(options, "point_iterations"), "0");
  sheaf_options_free(options);
}

static void mistakes_are_named(void **state) {
  (void)state;
  static const char *const MISTAKES[][3] = {{"precondtioner", "jacobi", "preconditioner"},
                                            {"precision", "fp16", "fp32"},
                                            {"eta", "0,1", "eta"},
                                            {"eta", "nan", "eta"},
                                            {"num_iterations", "-1", "num_iterations"},
                                            {"num_iterations", "2.5", "num_iterations"},
                                            {"constant", "focal,lens", "distortion"}};
  sheaf_options *options = make_options("linear_solver=cgnr preconditioner=schur_jacobi");
  sheaf_error error;
  for (size_t i = 0; i < sizeof MISTAKES / sizeof *MISTAKES; i++) {
    assert_int_equal(sheaf_options_set(options, MISTAKES[i][0], MISTAKES[i][1], &error),
                     SHEAF_BAD_OPTION);
    assert_contains(error.message, MISTAKES[i][2]);
  }
  assert_int_equal(sheaf_options_check(options, &error), SHEAF_BAD_OPTION);
  assert_contains(error.message, "cgnr with identity, jacobi");
  sheaf_options_free(options);
}

static void a_missing_device_is_an_error(void **state) {
  (void)state;
  sheaf_problem *problem = make_scene((SceneRecipe){.poses = 3, .points = 5});
  sheaf_options *options = make_options("backend=cuda device=%d", sheaf_device_count());
  sheaf_solver *solver = NULL;
  assert_int_equal(sheaf_solver_create(problem, options, &solver, NULL), SHEAF_UNSUPPORTED);
  assert_null(solver);
  sheaf_options_free(options);
  sheaf_problem_free(problem);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(spellings_are_one_option),
      cmocka_unit_test(given_options_override_the_preset_in_any_order),
      cmocka_unit_test(mistakes_are_named),
      cmocka_unit_test(a_missing_device_is_an_error),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
