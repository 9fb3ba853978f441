/* The solver's handle as a caller uses it: stopping, reuse, threads and repeatability. */
#include "minimizer/solver.h"
#include "support/scenes.h"
#include "support/testing.h"

#include <pthread.h>
#include <string.h>

static const SceneRecipe RECIPE = {.poses = 12,
                                   .points = 1500,
                                   .cameras = 5,
                                   .model = SHEAF_CAMERA_RADIAL,
                                   .longest = 6,
                                   .noise = 0.5,
                                   .disturbance = 2,
                                   .seed = 3};

static void assert_same_parameters(const sheaf_problem *left, const sheaf_problem *right) {
  const sheaf_arrays *a = sheaf_problem_arrays(left);
  const sheaf_arrays *b = sheaf_problem_arrays(right);
  assert_memory_equal(a->poses, b->poses, a->pose_count * sizeof(double[6]));
  assert_memory_equal(a->intrinsics, b->intrinsics,
                      a->camera_count * a->intrinsics_stride * sizeof(double));
  assert_memory_equal(a->points, b->points, a->point_count * sizeof(double[3]));
}

static sheaf_problem *solved(const char *options) {
  sheaf_problem *problem = make_scene(RECIPE);
  sheaf_solver *solver = make_solver(problem, "%s", options);
  solve_checked(solver);
  sheaf_solver_free(solver);
  return problem;
}

static bool stop_after_two(const sheaf_iteration *iteration, void *calls) {
  assert_int_equal(iteration->iteration, (*(int *)calls)++);
  return iteration->iteration < 2;
}

static void a_callback_stops_with_the_best_parameters(void **state) {
  (void)state;
  sheaf_problem *problem = make_scene(RECIPE);
  sheaf_solver *solver = make_solver(problem, "eta=0.9");
  int calls = 0;
  sheaf_solver_set_callback(solver, stop_after_two, &calls);
  const sheaf_summary *summary = solve_checked(solver);
  assert_int_equal(summary->termination, SHEAF_INTERRUPTED);
  assert_int_equal(calls, 3);
  assert_true(summary->final_cost < summary->initial_cost / 10);
  assert_near(plain_cost_of(problem) / summary->final_cost, 1, 1e-10);
  sheaf_solver_free(solver);
  sheaf_problem_free(problem);
}

static void each_limit_has_its_termination(void **state) {
  (void)state;
  static const struct {
    const char *options;
    sheaf_termination termination;
    size_t iterations;
  } LIMITS[] = {{"num_iterations=0", SHEAF_ITERATION_LIMIT, 1},
                {"num_iterations=2", SHEAF_ITERATION_LIMIT, 3},
                {"max_solver_time=0", SHEAF_TIME_LIMIT, 1},
                {"target_cost=1e5", SHEAF_TARGET_REACHED, 2},
                {"function_tolerance=1", SHEAF_CONVERGED, 2},
                {"gradient_tolerance=1e30", SHEAF_CONVERGED, 2},
                {"parameter_tolerance=1", SHEAF_CONVERGED, 2}};
  for (size_t i = 0; i < sizeof LIMITS / sizeof *LIMITS; i++) {
    sheaf_problem *problem = make_scene(RECIPE);
    sheaf_solver *solver = make_solver(problem, "%s", LIMITS[i].options);
    const sheaf_summary *summary = solve_checked(solver);
    assert_int_equal(summary->termination, LIMITS[i].termination);
    assert_int_equal(summary->iteration_count, LIMITS[i].iterations);
    sheaf_solver_free(solver);
    sheaf_problem_free(problem);
  }
}

static void a_hundred_reuses_give_the_same_bits_in_the_same_memory(void **state) {
  sheaf_problem *expected = solved(*state);
  sheaf_problem *original = make_scene(RECIPE);
  sheaf_problem *problem = copy_problem(original);
  const sheaf_arrays *start = sheaf_problem_arrays(original);
  sheaf_solver *solver = make_solver(problem, "%s", (const char *)*state);
  const Resource *newest = solver->engine.backend.resources;
  for (int repeat = 0; repeat < (backend_is_device(&solver->engine.backend) ? 100 : 4); repeat++) {
    solve_checked(solver);
    assert_same_parameters(problem, expected);
    assert_ptr_equal(solver->engine.backend.resources, newest);
    assert_int_equal(
        sheaf_problem_set_parameters(problem, start->poses, start->intrinsics, start->points, NULL),
        SHEAF_OK);
  }
  sheaf_solver_free(solver);
  sheaf_problem_free(problem), sheaf_problem_free(original), sheaf_problem_free(expected);
}

static void the_number_of_threads_changes_no_bit(void **state) {
  (void)state;
  sheaf_problem *one = solved("num_threads=1");
  sheaf_problem *three = solved("num_threads=3");
  assert_same_parameters(one, three);
  sheaf_problem_free(one), sheaf_problem_free(three);
}

static void *solve_in_thread(void *solver) {
  return sheaf_solver_solve(solver, NULL) ? NULL : solver;
}

static void handles_work_side_by_side(void **state) {
  (void)state;
  enum { THREADS = 4 };
  sheaf_problem *expected = solved("");
  sheaf_problem *problems[THREADS];
  pthread_t threads[THREADS];
  for (int i = 0; i < THREADS; i++) {
    problems[i] = make_scene(RECIPE);
    assert_int_equal(pthread_create(&threads[i], NULL, solve_in_thread,
                                    make_solver(problems[i], "num_threads=2")),
                     0);
  }
  for (int i = 0; i < THREADS; i++) {
    void *solver = NULL;
    assert_int_equal(pthread_join(threads[i], &solver), 0);
    assert_non_null(solver);
    assert_same_parameters(problems[i], expected);
    sheaf_solver_free(solver);
    sheaf_problem_free(problems[i]);
  }
  sheaf_problem_free(expected);
}

static void held_parts_keep_their_bits(void **state) {
  sheaf_problem *original = make_scene(RECIPE);
  sheaf_problem *problem = copy_problem(original);
  for (int part = 0; part < 3; part++)
    assert_int_equal(sheaf_problem_set_constant(problem, part, 1, true, NULL), SHEAF_OK);
  sheaf_solver *solver = make_solver(problem, "constant=distortion %s", (const char *)*state);
  solve_checked(solver);
  const sheaf_arrays *before = sheaf_problem_arrays(original);
  const sheaf_arrays *after = sheaf_problem_arrays(problem);
  const int64_t stride = before->intrinsics_stride;
  assert_memory_equal(before->poses + 6, after->poses + 6, sizeof(double[6]));
  assert_memory_equal(before->points + 3, after->points + 3, sizeof(double[3]));
  assert_memory_equal(before->intrinsics + stride, after->intrinsics + stride, sizeof(double[5]));
  assert_memory_equal(before->intrinsics + 1, after->intrinsics + 1, sizeof(double[4]));
  assert_true(before->poses[0] != after->poses[0] && before->points[0] != after->points[0] &&
              before->intrinsics[0] != after->intrinsics[0]);
  sheaf_solver_free(solver);
  sheaf_problem_free(problem), sheaf_problem_free(original);
}

static void spans_add_up_to_their_phases(void **state) {
  (void)state;
  sheaf_problem *problem = make_scene(RECIPE);
  sheaf_solver *solver = make_solver(problem, "trace=true eta=1e-6");
  const sheaf_summary *summary = solve_checked(solver);
  assert_true(summary->span_count > MARK_RING);
  for (size_t phase = 0; phase < summary->phase_count; phase++) {
    int64_t calls = 0;
    double seconds = 0;
    for (size_t i = 0; i < summary->span_count; i++) {
      if (summary->spans[i].phase != (int32_t)phase) continue;
      calls++;
      seconds += summary->spans[i].seconds;
    }
    assert_int_equal(calls, summary->phases[phase].calls);
    assert_near(seconds, summary->phases[phase].seconds, 1e-12);
  }
  assert_int_equal(summary->phases[PHASE_VIEW_PASS].calls, summary->linear_iterations);
  sheaf_solver_free(solver);
  sheaf_problem_free(problem);
}

int main(int argc, char **argv) {
  if (!use_backend(argc, argv)) return EXIT_SKIPPED;
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(a_callback_stops_with_the_best_parameters),
      cmocka_unit_test(each_limit_has_its_termination),
      cmocka_unit_test_prestate(a_hundred_reuses_give_the_same_bits_in_the_same_memory, ""),
      cmocka_unit_test_prestate(a_hundred_reuses_give_the_same_bits_in_the_same_memory,
                                "preset=ceres loss=huber num_iterations=4"),
      cmocka_unit_test(the_number_of_threads_changes_no_bit),
      cmocka_unit_test(handles_work_side_by_side),
      cmocka_unit_test_prestate(held_parts_keep_their_bits, ""),
      cmocka_unit_test_prestate(held_parts_keep_their_bits, "preset=ceres"),
      cmocka_unit_test(spans_add_up_to_their_phases),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
