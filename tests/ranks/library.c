/* Several ranks against a single process, and a failure on one of them. */
#include "minimizer/solver.h"
#include "ranks/threads.h"
#include "scene/pose_order.h"
#include "support/program.h"
#include "support/scenes.h"
#include "support/testing.h"

#include <math.h>
#include <string.h>
#include <unistd.h>

static const SceneRecipe PLAIN = {
    .poses = 10, .points = 300, .noise = 0.5, .disturbance = 1, .seed = 1};

static sheaf_problem *copy_with_holds(const sheaf_problem *problem) {
  sheaf_problem *copy = copy_problem(problem);
  for (int64_t i = 0; problem->constant[SHEAF_POINT] && i < problem->arrays.point_count; i++)
    sheaf_problem_set_constant(copy, SHEAF_POINT, i, problem->constant[SHEAF_POINT][i], NULL);
  return copy;
}

static void enlist(Member *members, int count, const sheaf_problem *problem, const char *options) {
  for (int i = 0; i < count; i++)
    members[i] = (Member){.problem = copy_with_holds(problem),
                          .options = make_options("num_threads=1 %s", options)};
}

/* All ranks succeed with the same bits, and each has the whole solution. */
static const sheaf_summary *solve_together(Member *members, int count) {
  assert_string_equal(run_members(members, count).message, "");
  for (int i = 0; i < count; i++) assert_string_equal(members[i].error.message, "");
  const sheaf_summary *first = sheaf_solver_summary(members[0].solver);
  const sheaf_arrays *solution = &members[0].problem->arrays;
  for (int i = 1; i < count; i++) {
    const sheaf_summary *summary = sheaf_solver_summary(members[i].solver);
    assert_int_equal(summary->termination, first->termination);
    assert_int_equal(summary->iteration_count, first->iteration_count);
    assert_near(summary->final_cost, first->final_cost, 0);
    assert_memory_equal(members[i].problem->points, solution->points,
                        solution->point_count * sizeof(double[3]));
    assert_memory_equal(members[i].problem->poses, solution->poses,
                        solution->pose_count * sizeof(double[6]));
  }
  return first;
}

static void assert_same_steps(const sheaf_summary *actual, const sheaf_summary *expected) {
  assert_true(actual->iteration_count > 3 && expected->iteration_count > 3);
  for (int i = 0; i <= 3; i++) {
    const sheaf_iteration *a = &actual->iterations[i], *b = &expected->iterations[i];
    assert_near(a->cost, b->cost, 1e-9 * b->cost);
    assert_near(a->ratio, b->ratio, 1e-5);
    assert_near(a->step_norm, b->step_norm, 1e-5 * b->step_norm);
    assert_near(a->gradient_norm, b->gradient_norm, 1e-5 * b->gradient_norm);
    assert_int_equal(a->linear_iterations, b->linear_iterations);
  }
}

/* Returns the points of the rank that has fewest. */
static int64_t assert_like_one_process(const sheaf_problem *problem, int count,
                                       const char *options) {
  print_message("%d ranks, %s\n", count, options);
  Member members[MOST_THREADS];
  enlist(members, count, problem, options);
  const sheaf_summary *together = solve_together(members, count);
  sheaf_problem *copy = copy_with_holds(problem);
  sheaf_solver *solver =
      make_solver(copy, "num_threads=1 linear_solver=iterative_schur %s", options);
  const sheaf_summary *alone = solve_checked(solver);
  if (together->options->settings.precision == PRECISION_FP64) assert_same_steps(together, alone);
  assert_near(together->final_cost, alone->final_cost, 1e-4 * alone->final_cost);
  assert_near(plain_cost_of(members[0].problem), plain_cost_of(copy), 1e-3 * plain_cost_of(copy));

  const sheaf_share *shares = sheaf_solver_ranks(members[0].solver)->shares;
  int64_t points = 0, observations = 0, fewest = INT64_MAX;
  for (int i = 0; i < count; i++) {
    assert_int_equal(shares[i].first_point, points);
    points += shares[i].point_count;
    observations += shares[i].observation_count;
    if (shares[i].point_count < fewest) fewest = shares[i].point_count;
  }
  assert_int_equal(points, problem->arrays.point_count);
  assert_int_equal(observations, problem->arrays.observation_count);
  sheaf_solver_free(solver);
  sheaf_problem_free(copy);
  free_members(members, count);
  return fewest;
}

#define FP64 "precision=fp64 preconditioner=schur_jacobi"

static void every_method_takes_the_same_steps(void **state) {
  (void)state;
  static const char *const METHODS[] = {
      FP64,
      "precision=fp64 preconditioner=identity",
      "precision=fp64 preconditioner=jacobi",
      "precision=fp64 preconditioner=schur_power_series_expansion",
      "precision=fp64 linear_solver=power_series",
      "preset=ceres",
      "precision=fp32 preconditioner=schur_jacobi trace=true",
      "precision=bf16 preconditioner=jacobi jacobian=recompute"};
  sheaf_problem *problem = make_scene(PLAIN);
  for (size_t i = 0; i < sizeof METHODS / sizeof *METHODS; i++)
    for (int count = 2; count <= 3; count++) assert_like_one_process(problem, count, METHODS[i]);
  sheaf_problem_free(problem);
}

static void shuffle_observations(sheaf_problem *problem) {
  uint64_t seed = 7;
  for (int64_t i = problem->arrays.observation_count - 1; i > 0; i--) {
    const int64_t j = (int64_t)(test_uniform(&seed) * (double)(i + 1));
#define SWAP(array, a, b)                                                                          \
  do {                                                                                             \
    const __typeof__(*(array)) kept = (array)[a];                                                  \
    (array)[a] = (array)[b], (array)[b] = kept;                                                    \
  } while (0)
    SWAP(problem->observation_poses, i, j);
    SWAP(problem->observation_points, i, j);
    for (int axis = 0; axis < 2; axis++) SWAP(problem->pixels, 2 * i + axis, 2 * j + axis);
  }
}

static void shared_lenses_held_points_a_loss_and_any_order(void **state) {
  (void)state;
  SceneRecipe recipe = PLAIN;
  recipe.cameras = 4, recipe.model = MIXED_MODELS, recipe.outliers = 0.02;
  sheaf_problem *problem = make_scene(recipe);
  shuffle_observations(problem);
  for (int point = 5; point < recipe.points; point += 7)
    sheaf_problem_set_constant(problem, SHEAF_POINT, point, true, NULL);
  assert_like_one_process(problem, 3, FP64 " loss=huber");
  assert_like_one_process(problem, 2, "preset=ceres loss=soft_l1");
  sheaf_problem_free(problem);
}

static void all_ranks_reorder_their_views_alike(void **state) {
  (void)state;
  SceneRecipe recipe = PLAIN;
  recipe.poses = FEWEST_REORDERED_POSES, recipe.points = 1500, recipe.longest = 10;
  sheaf_problem *problem = make_scene(recipe);
  assert_like_one_process(problem, 2, FP64 " num_iterations=3");
  sheaf_problem_free(problem);
}

static void a_rank_may_have_no_points(void **state) {
  (void)state;
  sheaf_problem *problem = make_scene((SceneRecipe){
      .poses = 60, .points = 2, .cameras = 2, .shortest = 60, .noise = 1, .disturbance = 3});
  assert_int_equal(assert_like_one_process(problem, 3, FP64 " constant=poses"), 0);
  assert_int_equal(assert_like_one_process(problem, 4, "precision=fp32 constant=poses"), 0);
  sheaf_problem_free(problem);
}

/* Beside its products a step sums the right-hand side, the gradient and at most the diagonal, and
 * a GPU queues one product too many. */
static void an_iteration_sums_one_vector(void **state) {
  (void)state;
  sheaf_problem *problem = make_scene(PLAIN);
  Member members[2];
  enlist(members, 2, problem, FP64 " eta=1e-9 num_iterations=3");
  const sheaf_summary *summary = solve_together(members, 2);
  assert_int_equal(sheaf_solver_ranks(members[0].solver)->vector_bytes, PLAIN.poses * 72);
  assert_true(summary->linear_iterations > 30);
  assert_in_range(members[0].vector_sums - summary->linear_iterations, 3 * 2, 3 * 4);
  assert_in_range(members[0].exchanges - summary->linear_iterations, 0, 3 * 10 + 12);
  free_members(members, 2);
  sheaf_problem_free(problem);
}

static void two_ranks_halve_the_memory(void **state) {
  (void)state;
  SceneRecipe recipe = PLAIN;
  recipe.points = 30000;
  sheaf_problem *problem = make_scene(recipe);
  Member members[2];
  enlist(members, 2, problem, "num_iterations=1");
  solve_together(members, 2);
  sheaf_solver *alone = make_solver(problem, "linear_solver=iterative_schur "
                                             "preconditioner=schur_jacobi jacobian=recompute");
  for (int i = 0; i < 2; i++)
    assert_in_range(sheaf_solver_ranks(members[0].solver)->shares[i].peak_bytes, 1,
                    alone->engine.backend.peak_bytes * 6 / 10);
  sheaf_solver_free(alone);
  free_members(members, 2);
  sheaf_problem_free(problem);
}

/* Only the last rank's own report shows that this point is too near a camera for floats. */
static void move_last_point_to_depth(sheaf_problem *problem, double depth) {
  const int64_t last = problem->arrays.observation_count - 1;
  place_point(problem, problem->observation_points[last], problem->observation_poses[last],
              (double[]){0, 0, -depth});
}

static void all_ranks_change_precision_together(void **state) {
  (void)state;
  for (int is_promoted = 0; is_promoted < 2; is_promoted++) {
    sheaf_problem *problem = make_scene(PLAIN);
    move_last_point_to_depth(problem, is_promoted ? 1e-12 : 1e-8);
    Member members[3];
    enlist(members, 3, problem, is_promoted ? "num_iterations=3" : "num_iterations=0");
    solve_together(members, 3);
    for (int i = 0; i < 3; i++) {
      const sheaf_solver *solver = members[i].solver;
      assert_int_equal(solver->options.settings.precision == PRECISION_FP64, is_promoted);
      assert_true(is_promoted || solver->engine.scene.at.point_lows);
    }
    free_members(members, 3);
    sheaf_problem_free(problem);
  }
}

static bool until_second_step(const sheaf_iteration *iteration, void *user) {
  (void)user;
  return iteration->iteration < 2;
}

static void watch(Member *member) {
  sheaf_solver_set_callback(member->solver, until_second_step, NULL);
}

static void start_late(Member *member) {
  (void)member;
  usleep(300000);
}

static void one_rank_stops_all(void **state) {
  (void)state;
  sheaf_problem *problem = make_scene(PLAIN);
  Member members[3];
  enlist(members, 3, problem, "");
  members[2].before_solve = watch;
  const sheaf_summary *summary = solve_together(members, 3);
  assert_int_equal(summary->termination, SHEAF_INTERRUPTED);
  assert_int_equal(summary->iteration_count, 3);
  free_members(members, 3);

  /* The late rank's own clock is far from the limit. */
  enlist(members, 2, problem, "max_solver_time=0.05");
  members[0].before_solve = start_late;
  assert_int_equal(solve_together(members, 2)->termination, SHEAF_TIME_LIMIT);
  free_members(members, 2);
  sheaf_problem_free(problem);
}

static void break_at_mark(Member *member) {
  if (member->exchanges == member->mark)
    backend_fail(&member->solver->engine.backend, SHEAF_OUT_OF_MEMORY, "no room left");
}

/* The last roll call and the broadcast after it have nothing left to do that could fail. */
static void a_failure_at_any_moment_reaches_all(void **state) {
  (void)state;
  SceneRecipe recipe = PLAIN;
  recipe.poses = 4, recipe.points = 30;
  sheaf_problem *problem = make_scene(recipe);
  move_last_point_to_depth(problem, 1e-12);
  int exchanges = 3, agreed = 0, abandoned = 0;
  for (int mark = 0; mark < exchanges - 1; mark++) {
    Member members[2];
    enlist(members, 2, problem,
           "preconditioner=jacobi num_iterations=2 max_linear_solver_iterations=2");
    members[1].after_exchange = break_at_mark;
    members[1].mark = mark;
    const sheaf_error parting = run_members(members, 2);
    if (mark == 0) {
      exchanges = members[1].exchanges;
    } else if (parting.status) {
      assert_string_equal(parting.message, "no room left");
      assert_true(members[0].error.status && members[1].error.status);
      abandoned++;
    } else {
      assert_int_equal(members[0].error.status, SHEAF_OUT_OF_MEMORY);
      assert_string_equal(members[0].error.message, "rank 1: no room left");
      assert_contains(members[1].error.message, "no room left");
      agreed++;
    }
    free_members(members, 2);
  }
  assert_true(agreed > 10 && abandoned > 10);
  sheaf_problem_free(problem);
}

static void assert_refused(Member *members, sheaf_status status, const char *message) {
  assert_int_equal(run_members(members, 2).status, SHEAF_OK);
  for (int i = 0; i < 2; i++) {
    assert_contains(members[i].error.message, message);
    assert_int_equal(members[i].error.status, status);
    assert_null(members[i].solver);
  }
  free_members(members, 2);
}

static void what_cannot_work_is_refused_on_all(void **state) {
  (void)state;
  sheaf_problem *problem = make_scene(PLAIN);
  Member members[2];
  static const char *const METHODS[][2] = {
      {"linear_solver=cgnr", "linear_solver cgnr does not run"},
      {"linear_solver=sparse_schur", "linear_solver sparse_schur does not run"},
      {"explicit_schur_complement=true", "explicit_schur_complement true does not run"},
      {"jacobian=csr", "jacobian csr does not run"}};
  for (size_t i = 0; i < sizeof METHODS / sizeof *METHODS; i++) {
    enlist(members, 2, problem, METHODS[i][0]);
    assert_refused(members, SHEAF_UNSUPPORTED, METHODS[i][1]);
  }
  enlist(members, 2, problem, "");
  sheaf_options_set(members[1].options, "eta", "0.5", NULL);
  assert_refused(members, SHEAF_BAD_OPTION, "ranks 0 and 1 have different options");
  enlist(members, 2, problem, "");
  members[1].problem->poses[7] += 1e-9;
  assert_refused(members, SHEAF_BAD_INPUT, "ranks 0 and 1 have different problems");
  enlist(members, 2, problem, "");
  sheaf_options_set(members[1].options, "backend", "cuda", NULL);
  sheaf_options_set(members[1].options, "device", "1000", NULL);
  assert_refused(members, SHEAF_UNSUPPORTED, "rank 1: ");
  enlist(members, 2, problem, "");
  members[0].transport = members[1].transport = SHEAF_TRANSPORT_NCCL;
  assert_refused(members, SHEAF_UNSUPPORTED, "transport nccl needs");
  sheaf_problem_free(problem);
}

static void nccl_sums_for_one_rank(void **state) {
  (void)state;
  sheaf_problem *problem = make_scene(PLAIN);
  Member by_nccl, by_host;
  enlist(&by_nccl, 1, problem, FP64);
  enlist(&by_host, 1, problem, FP64);
  sheaf_problem_free(problem);
  by_nccl.transport = SHEAF_TRANSPORT_NCCL;
  by_host.transport = SHEAF_TRANSPORT_HOST;
  run_members(&by_nccl, 1);
  const bool is_there = by_nccl.error.status != SHEAF_UNSUPPORTED;
  print_message("%s\n", by_nccl.error.message);
  const sheaf_summary *expected = solve_together(&by_host, 1);
  if (is_there) {
    assert_int_equal(by_nccl.error.status, SHEAF_OK);
    assert_int_equal(sheaf_solver_ranks(by_nccl.solver)->transport, SHEAF_TRANSPORT_NCCL);
    assert_near(sheaf_solver_summary(by_nccl.solver)->final_cost, expected->final_cost, 0);
  }
  free_members(&by_nccl, 1);
  free_members(&by_host, 1);
  if (!is_there) skip();
}

int main(int argc, char **argv) {
  if (!use_backend(argc, argv)) return EXIT_SKIPPED;
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(every_method_takes_the_same_steps),
      cmocka_unit_test(shared_lenses_held_points_a_loss_and_any_order),
      cmocka_unit_test(all_ranks_reorder_their_views_alike),
      cmocka_unit_test(a_rank_may_have_no_points),
      cmocka_unit_test(an_iteration_sums_one_vector),
      cmocka_unit_test(two_ranks_halve_the_memory),
      cmocka_unit_test(all_ranks_change_precision_together),
      cmocka_unit_test(one_rank_stops_all),
      cmocka_unit_test(a_failure_at_any_moment_reaches_all),
      cmocka_unit_test(what_cannot_work_is_refused_on_all),
      cmocka_unit_test(nccl_sums_for_one_rank)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
