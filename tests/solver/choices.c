/* What `auto` chooses. */
#include "layout/chain.h"
#include "minimizer/forcing.h"
#include "minimizer/solver.h"
#include "support/scenes.h"
#include "support/testing.h"

#include <stdlib.h>

/* Point i is seen by the view i * stride and the next `reach`, so a hop goes that many views on. */
static sheaf_problem *make_strided_chain(int views, int reach, int stride) {
  const int points = (views - reach - 1) / stride + 1, count = points * (reach + 1);
  sheaf_problem *scene = make_scene((SceneRecipe){.poses = views, .points = points, .longest = 3});
  sheaf_arrays arrays = *sheaf_problem_arrays(scene);
  int32_t *poses = calloc(count, sizeof *poses), *seen = calloc(count, sizeof *seen);
  double *pixels = calloc(count, 2 * sizeof *pixels);
  for (int i = 0; i < count; i++) {
    seen[i] = i / (reach + 1);
    poses[i] = seen[i] * stride + i % (reach + 1);
  }
  arrays.observation_count = count;
  arrays.observation_poses = poses;
  arrays.observation_points = seen;
  arrays.pixels = pixels;
  sheaf_problem *chain = NULL;
  assert_int_equal(sheaf_problem_create(&arrays, &chain, NULL), SHEAF_OK);
  free(pixels);
  free(seen);
  free(poses);
  sheaf_problem_free(scene);
  return chain;
}

static sheaf_problem *make_chain(int views, int reach) {
  return make_strided_chain(views, reach, 1);
}

static void assert_chosen(sheaf_problem *problem, const char *given, const char *name,
                          const char *value) {
  sheaf_solver *solver = make_solver(problem, "%s", given);
  assert_string_equal(sheaf_options_get(sheaf_solver_summary(solver)->options, name), value);
  sheaf_solver_free(solver);
}

/* The views are numbered on from `first`, so that the search starts anywhere along the chain. */
static void check_hops(int reach, int first) {
  enum { VIEWS = 31 };
  sheaf_problem *problem = make_chain(VIEWS, reach);
  for (int64_t i = 0; i < problem->arrays.observation_count; i++)
    problem->observation_poses[i] = (problem->observation_poses[i] + VIEWS - first) % VIEWS;
  sheaf_solver *solver = make_solver(problem, "precision=auto");
  Engine *engine = &solver->engine;
  const int length = (VIEWS - 1 + reach - 1) / reach;
  for (int hops = 1; hops < 2 * length + 3; hops++)
    assert_true(has_chain(&engine->backend, &engine->scene.layout, hops) == (hops <= length));
  sheaf_solver_free(solver);
  sheaf_problem_free(problem);
}

static void hops_are_counted(void **state) {
  (void)state;
  for (int reach = 1; reach < 30; reach += 4) check_hops(reach, 0);
  for (int first = 5; first < 31; first += 5)
    for (int reach = 1; reach < 3; reach++) check_hops(reach, first);
}

static void only_a_long_chain_gets_a_coarse_grid(void **state) {
  (void)state;
  sheaf_problem *thin = make_chain(300, 3), *thick = make_chain(300, 60);
  assert_chosen(thin, "", "preconditioner", "two_grid");
  assert_chosen(thin, "preset=ceres", "preconditioner", "jacobi");
  assert_chosen(thin, "preconditioner=identity", "preconditioner", "identity");
  assert_chosen(thin, "constant=points", "preconditioner", "schur_jacobi");
  assert_chosen(thick, "", "preconditioner", "schur_jacobi");
  sheaf_problem_free(thick);
  sheaf_problem_free(thin);
}

/* 25,201 views make a chain from 71 hops on. These have 72 and 70. */
static void more_views_need_more_hops(void **state) {
  (void)state;
  sheaf_problem *narrow = make_strided_chain(25201, 350, 350);
  sheaf_problem *wide = make_strided_chain(25201, 360, 360);
  assert_chosen(narrow, "", "preconditioner", "two_grid");
  assert_chosen(wide, "", "preconditioner", "schur_jacobi");
  sheaf_problem_free(wide);
  sheaf_problem_free(narrow);
}

/* Gives the first `strays` views a point each, which they alone see. */
static void a_chain_is_found_behind_stray_views(void **state) {
  (void)state;
  for (int strays = 1; strays < 30; strays += 9) {
    sheaf_problem *problem = make_chain(300, 3);
    for (int i = 0; i < 4 * strays; i++) problem->observation_poses[i] = i / 4;
    assert_chosen(problem, "", "preconditioner", "two_grid");
    sheaf_problem_free(problem);
  }
}

static void few_views_are_solved_tightly(void **state) {
  (void)state;
  sheaf_problem *few = make_chain(8, 2), *more = make_chain(9, 2);
  assert_chosen(few, "", "precision", "fp64");
  assert_chosen(few, "", "eta", "0.001");
  assert_chosen(few, "eta=0.2", "eta", "0.2");
  assert_chosen(few, "precision=fp32", "precision", "fp32");
  assert_chosen(more, "", "precision", "fp32");
  assert_chosen(more, "", "eta", "0.2");
  assert_chosen(more, "linear_solver=cgnr", "eta", "0.1");
  assert_chosen(more, "linear_solver=cgnr", "point_iterations", "0");
  sheaf_problem_free(more);
  sheaf_problem_free(few);
}

static void only_the_default_method_varies_its_tolerance(void **state) {
  (void)state;
  sheaf_problem *few = make_chain(8, 2), *more = make_chain(9, 2), *thin = make_chain(300, 3);
  assert_chosen(more, "", "forcing", "adaptive");
  assert_chosen(few, "", "forcing", "constant");
  assert_chosen(thin, "", "forcing", "constant");
  const char *const others[] = {"eta=0.2",
                                "preset=ceres preconditioner=schur_jacobi",
                                "precision=bf16",
                                "loss=huber",
                                "preconditioner=jacobi",
                                "linear_solver=cgnr"};
  for (size_t i = 0; i < sizeof others / sizeof *others; i++)
    assert_chosen(more, others[i], "forcing", "constant");
  assert_chosen(more, "eta=0.1 forcing=adaptive", "forcing", "adaptive");
  sheaf_problem_free(thin);
  sheaf_problem_free(more);
  sheaf_problem_free(few);
}

static const SceneRecipe SMALL_SCENE = {.poses = 12, .points = 80, .noise = 1, .disturbance = 1};

static int64_t first_iterations(const char *method, const char *options) {
  sheaf_problem *problem = make_scene(SMALL_SCENE);
  sheaf_solver *solver =
      make_solver(problem, "num_iterations=1 linear_solver=%s %s", method, options);
  const int64_t iterations = solve_checked(solver)->linear_iterations;
  sheaf_solver_free(solver);
  sheaf_problem_free(problem);
  return iterations;
}

static void adaptive_tolerances_are_as_documented(void **state) {
  (void)state;
  const char *const methods[] = {"iterative_schur", "cgnr", "power_series"};
  for (int i = 0; i < 3; i++) {
    const int64_t iterations = first_iterations(methods[i], "forcing=adaptive eta=0.02");
    assert_int_equal(iterations, first_iterations(methods[i], "eta=0.001"));
    assert_true(iterations > first_iterations(methods[i], "eta=0.02"));
  }
  /* The series guesses nothing, so its step is the same too. */
  const char series[] = "num_iterations=1 linear_solver=power_series";
  const double cost = final_cost_of(SMALL_SCENE, series, "forcing=adaptive eta=0.02");
  assert_true(cost == final_cost_of(SMALL_SCENE, series, "eta=0.001"));
  assert_true(cost != final_cost_of(SMALL_SCENE, series, "eta=0.02"));
  const Settings settings = {.forcing = FORCING_ADAPTIVE, .eta = 1};
  assert_true(forcing_tolerance(&settings, 2) == 0.5);
  assert_true(forcing_tolerance(&settings, 15) == 1.5);
  assert_true(forcing_tolerance(&settings, 400) == 2);
}

static void a_solve_that_is_cut_short_guesses_nothing(void **state) {
  (void)state;
  const char method[] = "num_iterations=5 max_linear_solver_iterations=1";
  assert_true(final_cost_of(SMALL_SCENE, method, "forcing=adaptive") ==
              final_cost_of(SMALL_SCENE, method, "forcing=constant"));
}

static void one_free_principal_point_takes_the_wider_lenses(void **state) {
  (void)state;
  for (int free_camera = 0; free_camera <= 3; free_camera++) {
    sheaf_problem *problem =
        make_scene((SceneRecipe){.poses = 3, .points = 9, .model = SHEAF_CAMERA_SIMPLE_RADIAL});
    for (int camera = 0; camera < 3; camera++)
      assert_int_equal(
          sheaf_problem_set_constant(problem, SHEAF_CAMERA, camera, camera != free_camera, NULL),
          SHEAF_OK);
    assert_true(scene_is_narrow(problem, &(Settings){.constant = CONSTANT_NONE}) ==
                (free_camera == 3));
    sheaf_problem_free(problem);
  }
}

int main(int argc, char **argv) {
  if (!use_backend(argc, argv)) return EXIT_SKIPPED;
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(hops_are_counted),
      cmocka_unit_test(only_a_long_chain_gets_a_coarse_grid),
      cmocka_unit_test(more_views_need_more_hops),
      cmocka_unit_test(a_chain_is_found_behind_stray_views),
      cmocka_unit_test(one_free_principal_point_takes_the_wider_lenses),
      cmocka_unit_test(few_views_are_solved_tightly),
      cmocka_unit_test(only_the_default_method_varies_its_tolerance),
      cmocka_unit_test(adaptive_tolerances_are_as_documented),
      cmocka_unit_test(a_solve_that_is_cut_short_guesses_nothing)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
