/* What a back end does for its caches must not change a step. */
#include "layout/locality.h"
#include "clustering/graph.h"
#include "minimizer/solver.h"
#include "scene/pose_order.h"
#include "schur/backends.h"
#include "support/scenes.h"
#include "support/testing.h"

/* `jacobi` under `trace` takes the separate passes. */
static const char ONE_STEP[] = "preconditioner=jacobi trace=true num_iterations=1 eta=0 "
                               "max_linear_solver_iterations=4 point_iterations=0";

static double cost_on_the_cpu(const sheaf_problem *start, const char *options) {
  sheaf_problem *problem = copy_problem(start);
  sheaf_solver *solver =
      make_solver(problem, "%s %s backend=cpu precision=fp64", ONE_STEP, options);
  const sheaf_summary summary = *solve_checked(solver);
  assert_true(summary.final_cost < 0.5 * summary.initial_cost);
  sheaf_solver_free(solver);
  sheaf_problem_free(problem);
  return summary.final_cost;
}

/* With `is_chain`, each point is seen by consecutive poses that follow from its number. */
static void check_nearby_views(bool is_chain) {
  enum { POSES = 20000, STRETCHES = 3, POINTS = (STRETCHES << STRETCH_BITS) - 1 };
  sheaf_problem *problem =
      make_scene((SceneRecipe){.poses = POSES, .points = POINTS, .longest = 3});
  for (int32_t i = 0; is_chain && i < 3 * POINTS; i++) {
    problem->observation_points[i] = i / 3;
    problem->observation_poses[i] = i / 12 + (i + i / 3) % 3;
  }
  sheaf_solver *solver = make_solver(problem, "preconditioner=jacobi");
  Backend *backend = &solver->engine.backend;
  const Layout *layout = &solver->engine.scene.layout;
  const uint32_t *order = host_copy(backend, layout->point_order, POINTS);
  int *stretches = backend_host(backend, POINTS, sizeof *stretches);
  bool(*visited)[STRETCHES] = backend_host(backend, POSES, sizeof *visited);
  for (int point = 0; point < POINTS; point++) stretches[order[point]] = point >> STRETCH_BITS;
  int visits = 0;
  for (int64_t i = 0; i < layout->observations; i++) {
    bool *seen = &visited[problem->observation_poses[i]][stretches[problem->observation_points[i]]];
    visits += !*seen;
    *seen = true;
  }
  assert_near((double)nearby_views(backend, layout) * STRETCHES / visits, 1, 0.01);
  sheaf_solver_free(solver);
  sheaf_problem_free(problem);
}

static void nearby_views_are_counted(void **state) {
  (void)state;
  check_nearby_views(false);
  check_nearby_views(true);
}

/* A chain again, but neither the points' numbers nor the order within a track follow it. */
static int64_t pose_in_track(int64_t point, int64_t rank, int32_t poses) {
  return point * 7919 % (poses - 20) + rank * (4 + point % 3 * 2);
}

static void check_order_of_points(int32_t poses) {
  enum { POINTS = 70000 };
  double *zeros = test_calloc(6L * (poses + POINTS), sizeof *zeros);
  int32_t *seen_by = test_calloc(3L * POINTS, sizeof *seen_by);
  int32_t *seen = test_calloc(3L * POINTS, sizeof *seen);
  for (int32_t i = 0; i < 3 * POINTS; i++) {
    seen[i] = i / 3;
    seen_by[i] = (int32_t)pose_in_track(i / 3, (i + i / 3) % 3, poses);
  }
  const sheaf_arrays arrays = {poses, poses, POINTS, 3L * POINTS, 3,    zeros, NULL,
                               NULL,  zeros, zeros,  seen_by,     seen, zeros};
  sheaf_problem *problem = NULL;
  assert_int_equal(sheaf_problem_create(&arrays, &problem, NULL), SHEAF_OK);
  sheaf_solver *solver = make_solver(problem, "preconditioner=jacobi");
  const uint32_t *order =
      host_copy(&solver->engine.backend, solver->engine.scene.layout.point_order, POINTS);
  for (int64_t i = 0, before = 0; i < POINTS; i++) {
    const int64_t key =
        pose_in_track(order[i], 0, poses) * poses + pose_in_track(order[i], 2, poses);
    assert_true(before <= key);
    before = key;
  }
  sheaf_solver_free(solver);
  sheaf_problem_free(problem);
  test_free(zeros), test_free(seen_by), test_free(seen);
}

static void shuffled_points_are_sorted_by_their_views(void **state) {
  (void)state;
  check_order_of_points(2001);
  check_order_of_points(100000); /* a key then has no room for all of the last pose */
}

/* Shared lenses group the views, so those are not in the poses' order either. */
static void points_follow_the_places_of_their_poses(void **state) {
  (void)state;
  enum { POSES = 500, POINTS = 70000 };
  sheaf_problem *problem =
      make_scene((SceneRecipe){.poses = POSES, .cameras = 100, .points = POINTS, .longest = 3});
  sheaf_solver *solver = make_solver(problem, "preconditioner=jacobi");
  Backend *backend = &solver->engine.backend;
  const int32_t *poses = order_poses(backend, &problem->arrays);
  const uint32_t *order = host_copy(backend, solver->engine.scene.layout.point_order, POINTS);
  int places[POSES];
  for (int place = 0; place < POSES; place++) places[poses[place]] = place;
  for (int i = 0, before = 0; i < POINTS; i++) {
    const int32_t *track = problem->observation_poses + 3L * order[i];
    const int lowest = (int)fmin(fmin(places[track[0]], places[track[1]]), places[track[2]]);
    assert_true(before <= lowest);
    before = lowest;
  }
  sheaf_solver_free(solver);
  sheaf_problem_free(problem);
}

static void sorted_points_return_to_their_places(void **state) {
  (void)state;
  enum { POINTS = 70000, HELD = 12345, UNSEEN = POINTS - 1 };
  sheaf_problem *start = make_scene(
      (SceneRecipe){.poses = 50, .points = POINTS, .longest = 4, .noise = 1, .disturbance = 5});
  while (start->observation_points[start->arrays.observation_count - 1] == UNSEEN)
    start->arrays.observation_count--;
  sheaf_problem *problem = copy_problem(start);
  assert_int_equal(sheaf_problem_set_constant(problem, SHEAF_POINT, HELD, true, NULL), SHEAF_OK);
  sheaf_solver *solver = make_solver(problem, "num_iterations=1");
  const sheaf_summary *summary = solve_checked(solver);
  assert_near(summary->initial_cost / plain_cost_of(start), 1, 1e-10);
  assert_near(summary->final_cost / plain_cost_of(problem), 1, 1e-10);
  for (int64_t i = 0; i < POINTS; i++)
    assert_int_equal(problem->points[3 * i] == start->points[3 * i], i == HELD || i == UNSEEN);
  sheaf_solver_free(solver);
  sheaf_problem_free(problem);
  sheaf_problem_free(start);
}

/* Returns how many runs there are for each before. */
static double check_split_runs(sheaf_problem *problem, int32_t span) {
  sheaf_solver *solver = make_solver(problem, "preconditioner=jacobi");
  Backend *backend = &solver->engine.backend;
  Layout *layout = &solver->engine.scene.layout;
  const int64_t before = layout->runs;
  split_runs(backend, layout, span);
  const Run *runs = on_host(backend, layout->run, layout->runs, sizeof *runs);
  const uint32_t *view_partials = host_copy(backend, layout->view_partials, layout->views + 1);
  const uint32_t *slots = host_copy(backend, layout->entry_slots, layout->observations);
  const uint32_t *slot_views = host_copy(backend, layout->slot_views, layout->slots);
  int *partial_uses = backend_host(backend, layout->runs, sizeof *partial_uses);
  int *entry_uses = backend_host(backend, layout->observations, sizeof *entry_uses);
  assert_int_equal(view_partials[layout->views], layout->runs);
  for (const Run *run = runs; run < runs + layout->runs; run++) {
    assert_in_range(run->partial, view_partials[run->view], view_partials[run->view + 1] - 1);
    assert_int_equal(partial_uses[run->partial]++, 0);
    assert_true(run->end - run->begin > (LEAST_SPLIT_ROWS - 1) * layout->lanes);
    for (int32_t entry = run->begin; entry < run->end; entry++) {
      assert_int_equal(slot_views[slots[entry]], run->view);
      entry_uses[entry]++;
    }
  }
  for (int64_t entry = 0; entry < layout->observations; entry++)
    assert_int_equal(entry_uses[entry], 1);
  const double growth = (double)layout->runs / (double)before;
  sheaf_solver_free(solver);
  return growth;
}

static void thinly_spread_runs_are_split(void **state) {
  (void)state;
  enum { POSES = 600, POINTS = 30000, LENGTH = 30 };
  sheaf_problem *problem = make_scene(
      (SceneRecipe){.poses = POSES, .points = POINTS, .shortest = LENGTH, .longest = LENGTH});
  assert_true(check_split_runs(problem, POINTS) == 1);
  assert_true(check_split_runs(problem, POINTS / 300) > 1.5);
  /* Now each pose sees two clusters, half of the points apart. */
  for (int32_t i = 0; i < POINTS * LENGTH; i++)
    problem->observation_poses[i] = i / LENGTH % (POINTS / 2) / LENGTH + i % LENGTH;
  assert_true(check_split_runs(problem, POINTS / 8) == 1);
  sheaf_problem_free(problem);
}

/* Slices of one, two and many rows, with each size of record. */
static void the_scattered_pass_takes_the_same_step(void **state) {
  (void)state;
  if (!uses_gpu()) skip();
  static const int MODELS[] = {SHEAF_CAMERA_RADIAL, SHEAF_CAMERA_OPENCV, MIXED_MODELS};
  for (int i = 0; i < 6; i++) {
    const bool is_fp64 = i % 2;
    const char *loss = i % 3 ? "loss=trivial" : "loss=huber";
    sheaf_problem *problem = make_scene((SceneRecipe){.poses = 150,
                                                      .points = 300,
                                                      .model = MODELS[i / 2],
                                                      .shortest = 2,
                                                      .noise = 1,
                                                      .disturbance = 5});
    const double expected = cost_on_the_cpu(problem, loss);
    sheaf_solver *solver =
        make_solver(problem, "%s %s precision=%s", ONE_STEP, loss, is_fp64 ? "fp64" : "fp32");
    assert_false(solver->engine.scene.is_scattered);
    solver->engine.scene.is_scattered = true;
    assert_near(solve_checked(solver)->final_cost / expected, 1, is_fp64 ? 1e-8 : 1e-3);
    sheaf_solver_free(solver);
    sheaf_problem_free(problem);
  }
}

static void a_large_scene_without_locality_takes_the_same_step(void **state) {
  (void)state;
  if (!uses_gpu()) skip();
  sheaf_problem *problem = make_scene(
      (SceneRecipe){.poses = 7000, .points = 1100000, .longest = 3, .noise = 1, .disturbance = 5});
  const double expected = cost_on_the_cpu(problem, "");
  sheaf_solver *solver = make_solver(problem, "%s precision=fp64", ONE_STEP);
  assert_true(solver->engine.scene.is_scattered);
  const Layout *layout = &solver->engine.scene.layout;
  const Run *runs = on_host(&solver->engine.backend, layout->run, layout->runs, sizeof *runs);
  int64_t moved = 0;
  for (int64_t i = 1; i < layout->runs; i++) moved += runs[i].begin != runs[i - 1].end;
  assert_true(moved > 0);
  assert_true(layout->runs > 2 * layout->views); /* unsplit, under 1.5 a view */
  assert_near(solve_checked(solver)->final_cost / expected, 1, 1e-8);
  sheaf_solver_free(solver);
  sheaf_problem_free(problem);
}

int main(int argc, char **argv) {
  if (!use_backend(argc, argv)) return EXIT_SKIPPED;
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(nearby_views_are_counted),
      cmocka_unit_test(shuffled_points_are_sorted_by_their_views),
      cmocka_unit_test(points_follow_the_places_of_their_poses),
      cmocka_unit_test(sorted_points_return_to_their_places),
      cmocka_unit_test(thinly_spread_runs_are_split),
      cmocka_unit_test(the_scattered_pass_takes_the_same_step),
      cmocka_unit_test(a_large_scene_without_locality_takes_the_same_step)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
