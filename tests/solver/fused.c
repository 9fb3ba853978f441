/* The default path, which a GPU fuses into few kernels, against a stored Jacobian on the CPU. */
#include "minimizer/solver.h"
#include "support/scenes.h"
#include "support/testing.h"

#include <math.h>
#include <string.h>

static const char STORED[] = "backend=cpu jacobian=blocks precision=fp64";

static sheaf_iteration first_step(const sheaf_problem *start, const char *options) {
  sheaf_problem *problem = copy_problem(start);
  sheaf_solver *solver = make_solver(problem,
                                     "%s preconditioner=schur_jacobi num_iterations=1 eta=0 "
                                     "max_linear_solver_iterations=4 point_iterations=0",
                                     options);
  const sheaf_iteration step = solve_checked(solver)->iterations[1];
  assert_true(step.accepted);
  sheaf_solver_free(solver);
  sheaf_problem_free(problem);
  return step;
}

static void assert_same_step(sheaf_iteration step, sheaf_iteration expected, double tolerance) {
  assert_int_equal(step.linear_iterations, expected.linear_iterations);
  assert_near(step.cost / expected.cost, 1, tolerance);
  assert_near(step.gradient_norm / expected.gradient_norm, 1, tolerance);
  assert_near(step.step_norm / expected.step_norm, 1, tolerance);
  assert_near(step.ratio, expected.ratio, tolerance);
}

/* From fewer views than warps to several views, slices and runs for each warp of a large GPU. */
static void every_size_takes_the_same_step(void **state) {
  (void)state;
  static const SceneRecipe RECIPES[] = {
      {.poses = 10, .points = 40},
      {.poses = 10, .points = 9000},
      {.poses = 1500, .points = 6000, .longest = 9, .model = SHEAF_CAMERA_OPENCV},
      {.poses = 7000, .points = 40000, .longest = 9},
      {.poses = 7000, .points = 40000, .longest = 9, .cameras = 300}};
  for (size_t i = 0; i < sizeof RECIPES / sizeof *RECIPES; i++) {
    SceneRecipe recipe = RECIPES[i];
    recipe.noise = 1;
    recipe.disturbance = 5;
    sheaf_problem *problem = make_scene(recipe);
    assert_int_equal(sheaf_problem_set_constant(problem, SHEAF_POSE, 2, true, NULL), SHEAF_OK);
    const sheaf_iteration expected = first_step(problem, STORED);
    const sheaf_iteration rounded = first_step(problem, "precision=fp32");
    assert_same_step(first_step(problem, "precision=fp64"), expected, 1e-8);
    assert_same_step(rounded, expected, 1e-2);
    assert_true(first_step(problem, "precision=fp32").cost == rounded.cost);
    sheaf_problem_free(problem);
  }
}

/* As after a rejected step: the parameters stay, and only the damping changes. */
static double cost_of_second_try(const char *options) {
  sheaf_problem *problem =
      make_scene((SceneRecipe){.poses = 10, .points = 40, .noise = 1, .disturbance = 5});
  sheaf_solver *solver =
      make_solver(problem, "%s eta=0 max_linear_solver_iterations=4 point_iterations=0", options);
  engine_evaluate(&solver->engine);
  engine_try_step(&solver->engine, 1e-4, true);
  engine_evaluate(&solver->engine);
  const double cost = engine_try_step(&solver->engine, 0.5, false).cost;
  sheaf_solver_free(solver);
  sheaf_problem_free(problem);
  return cost;
}

static void a_second_try_takes_the_same_step(void **state) {
  (void)state;
  assert_near(cost_of_second_try("precision=fp64") / cost_of_second_try(STORED), 1, 1e-9);
}

/* The second step's cost, where each evaluation was told to expect the damping `guess`. */
static double cost_after_guess(const char *options, bool splits, double guess) {
  sheaf_problem *problem =
      make_scene((SceneRecipe){.poses = 10, .points = 40, .noise = 1, .disturbance = 5});
  sheaf_solver *solver =
      make_solver(problem, "%s eta=0 max_linear_solver_iterations=4 point_iterations=1", options);
  Engine *engine = &solver->engine;
  scene_split_positions(&engine->scene, splits);
  engine->likely_lambda = guess;
  engine_evaluate(engine);
  engine->likely_lambda = guess;
  engine_try_step(engine, 0.5, true);
  scene_swap_parameters(&engine->scene);
  const double cost = engine_try_step(engine, 0.05, true).cost;
  sheaf_solver_free(solver);
  sheaf_problem_free(problem);
  return cost;
}

static void a_guess_at_the_damping_changes_no_step(void **state) {
  (void)state;
  static const struct {
    const char *options;
    bool splits;
    double tolerance;
  } CASES[] = {{"precision=fp64", false, 1e-10},
               {"precision=fp64 loss=huber", false, 1e-10},
               {"precision=fp64 jacobian=blocks", false, 1e-10},
               {"precision=fp64 preconditioner=two_grid", false, 1e-10},
               {"precision=fp32", true, 1e-5},
               {"precision=bf16 jacobian=blocks", false, 1e-5}};
  static const double GUESSES[] = {0.5, 0.05, 7};
  for (size_t i = 0; i < sizeof CASES / sizeof *CASES; i++) {
    const double expected = cost_after_guess(CASES[i].options, CASES[i].splits, 0);
    for (size_t j = 0; j < sizeof GUESSES / sizeof *GUESSES; j++)
      assert_near(cost_after_guess(CASES[i].options, CASES[i].splits, GUESSES[j]) / expected, 1,
                  CASES[i].tolerance);
  }
}

static void only_an_unforeseen_step_damps_the_points(void **state) {
  (void)state;
  sheaf_problem *problem =
      make_scene((SceneRecipe){.poses = 12, .points = 200, .noise = 1, .disturbance = 300});
  sheaf_solver *solver = make_solver(problem, "precision=fp64 trace=true num_iterations=25");
  const sheaf_summary *summary = solve_checked(solver);
  int64_t unforeseen = 0;
  for (size_t i = 1; i + 1 < summary->iteration_count; i++) {
    const sheaf_iteration *step = &summary->iterations[i];
    unforeseen += step->accepted && step->radius < 0.999999 * fmin(10 * step[-1].radius, 1e12);
  }
  assert_in_range(unforeseen, 1, summary->accepted_steps - 2);
  assert_int_equal(summary->phases[PHASE_DAMP_POINTS].calls, unforeseen);
  sheaf_solver_free(solver);
  sheaf_problem_free(problem);
}

/* With `may_start_early`, a GPU begins each step before the last one is judged. */
static sheaf_solver *solved(sheaf_problem *problem, const char *options, bool may_start_early) {
  sheaf_solver *solver = make_solver(problem, "%s num_iterations=25", options);
  System *system = &solver->engine.system;
  assert_true(system->start_early != NULL);
  if (!may_start_early) system->start_early = NULL;
  solve_checked(solver);
  return solver;
}

static void an_early_start_changes_no_bit(void **state) {
  (void)state;
  if (!uses_gpu()) skip();
  static const char *const OPTIONS[] = {"precision=fp32", "precision=fp64 loss=huber"};
  int rejected = 0;
  int foreseen = 0;
  int unforeseen = 0;
  for (int i = 0; i < 4; i++) {
    const SceneRecipe recipe = {
        .poses = 12, .points = 200, .cameras = i / 2 * 3, .noise = 1, .disturbance = 300};
    sheaf_problem *problems[] = {make_scene(recipe), make_scene(recipe)};
    sheaf_solver *early = solved(problems[0], OPTIONS[i % 2], true);
    sheaf_solver *late = solved(problems[1], OPTIONS[i % 2], false);
    assert_int_equal(early->summary.iteration_count, late->summary.iteration_count);
    for (size_t step = 1; step < late->summary.iteration_count; step++) {
      const sheaf_iteration *own = &late->iterations[step];
      assert_true(early->iterations[step].cost == own->cost);
      assert_true(early->iterations[step].ratio == own->ratio);
      rejected += !own->accepted;
      foreseen += own->accepted && own->ratio > 0.99;
      unforeseen += own->accepted && own->ratio < 0.9;
    }
    /* Without a start that served, each step would sum its blocks twice. */
    assert_true(early->summary.phases[PHASE_REDUCE].calls <=
                2 * late->summary.phases[PHASE_REDUCE].calls);
    assert_memory_equal(problems[0]->points, problems[1]->points, sizeof(double[200][3]));
    sheaf_solver_free(early);
    sheaf_solver_free(late);
    for (int j = 0; j < 2; j++) sheaf_problem_free(problems[j]);
  }
  assert_true(rejected && foreseen && unforeseen);
}

/* A view with one observation has a block of rank 2. Rounding hides so little damping. */
static void a_singular_block_is_shifted(void **state) {
  (void)state;
  sheaf_problem *problem =
      make_scene((SceneRecipe){.poses = 12, .points = 200, .noise = 1, .disturbance = 5});
  bool is_seen[4] = {false};
  int64_t kept = 0;
  for (int64_t i = 0; i < problem->arrays.observation_count; i++) {
    const int32_t pose = problem->observation_poses[i];
    if (pose < 4 && is_seen[pose]) continue;
    if (pose < 4) is_seen[pose] = true;
    problem->observation_poses[kept] = pose;
    problem->observation_points[kept] = problem->observation_points[i];
    memmove(problem->pixels + 2 * kept++, problem->pixels + 2 * i, sizeof(double[2]));
  }
  problem->arrays.observation_count = kept;
  const sheaf_iteration step =
      first_step(problem, "precision=fp32 initial_trust_region_radius=1e8");
  assert_contains(step.breakdown, "singular block");
  sheaf_problem_free(problem);
}

int main(int argc, char **argv) {
  if (!use_backend(argc, argv)) return EXIT_SKIPPED;
  const struct CMUnitTest tests[] = {cmocka_unit_test(every_size_takes_the_same_step),
                                     cmocka_unit_test(a_second_try_takes_the_same_step),
                                     cmocka_unit_test(a_guess_at_the_damping_changes_no_step),
                                     cmocka_unit_test(only_an_unforeseen_step_damps_the_points),
                                     cmocka_unit_test(an_early_start_changes_no_bit),
                                     cmocka_unit_test(a_singular_block_is_shifted)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
