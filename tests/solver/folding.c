/* Narrow lenses, whose products read a swing and a folded step, where those might break down. */
#include "model/rotation.h"
#include "problem/problem.h"
#include "support/dense.h"
#include "support/scenes.h"
#include "support/testing.h"

#include <string.h>

/* Half turns and nearly those, where the swing is infinite or the roll is undefined. */
static const double TURNS[][3] = {{0, 0, 0},           {M_PI, 0, 0},        {0, -M_PI, 0},
                                  {0, 0, M_PI},        {M_PI - 1e-4, 0, 0}, {M_PI + 2e-9, 0, 0},
                                  {1e-7, M_PI, -1e-7}, {0, M_PI_2, 0}};
enum { TURN_COUNT = sizeof TURNS / sizeof *TURNS };

static void any_rotation_gives_the_dense_system(void **state) {
  (void)state;
  static const double LAMBDA = 1e-2;
  for (int is_exact = 0; is_exact < 2; is_exact++) {
    sheaf_problem *problem = make_scene((SceneRecipe){.poses = TURN_COUNT, .points = 30});
    for (int64_t i = 0; i < TURN_COUNT; i++)
      memcpy(problem->poses + 6 * i, TURNS[i], sizeof TURNS[i]);
    sheaf_solver *solver = make_solver(problem, "precision=%s", is_exact ? "fp64" : "fp32");
    System *system = linearize_solver(solver, LAMBDA, true);
    const DenseSystem dense = dense_system(solver, LAMBDA);
    const Matrix S =
        matrix_of(system->backend, system->size, system->product, system->product_owner);
    const Matrix rhs = downloaded(system->backend, system->sums.rhs, system->size);
    const double tolerance = is_exact ? 1e-7 : 1e-5;
    assert_near(scaled_distance(plus(S, 1, dense.damping), dense.S, dense.B), 0, tolerance);
    assert_near(relative_distance(rhs, dense.rhs), 0, tolerance);
    sheaf_solver_free(solver);
    sheaf_problem_free(problem);
    free_matrices();
  }
}

static void a_focal_length_may_start_at_zero(void **state) {
  (void)state;
  const SceneRecipe recipe = {.poses = 10, .points = 80, .noise = 0.5, .seed = 3};
  static const char *const METHODS[] = {"precision=fp32", "precision=fp64", "linear_solver=cgnr"};
  const char *const tight = "function_tolerance=1e-9 eta=1e-3";
  for (int i = 0; i < 3; i++) {
    sheaf_problem *problem = make_scene(recipe);
    problem->intrinsics[0] = 0;
    sheaf_solver *solver = make_solver(problem, "%s %s", METHODS[i], tight);
    assert_near(solve_checked(solver)->final_cost / final_cost_of(recipe, METHODS[i], tight), 1,
                1e-4);
    sheaf_solver_free(solver);
    sheaf_problem_free(problem);
  }
}

/* x'S x over x'diag(B) x, for the step that turns all views together about the axis `pivot`. */
static double stiffness_of_a_turn(System *system, int pivot) {
  const Scene *scene = system->scene;
  Backend *backend = system->backend;
  const Matrix x = zero_matrix(system->size, 1);
  const double turn[3] = {pivot == 0, pivot == 1, pivot == 2};
  for (int64_t view = 0; view < scene->blocks.views; view++) {
    const double *pose = scene->problem->poses + 6L * scene->view_poses[view];
    double *step = x.values + view * scene->blocks.width;
    double rotation[4];
    quaternion_of(pose, rotation);
    rotate_vector(rotation, turn, step);
    CROSS(step + 3, pose + 3, step);
  }
  double *product = backend_allocate(backend, system->size, sizeof *product);
  system->product(system->product_owner,
                  backend_duplicate(backend, x.values, system->size, sizeof(double)), product);
  const Matrix diagonal = downloaded(backend, system->sums.diagonal, system->size);
  return dot(x, downloaded(backend, product, system->size)) /
         dot(x, times(diagonal_matrix(diagonal), x));
}

/* Such a turn costs nothing. Rounding errors cancel over the points, unless C and the products
 * differ in their Jacobians. They leave about 1e-10, and a rounded f^2 would leave 1.5e-9. */
static void floats_keep_the_null_space(void **state) {
  (void)state;
  for (uint64_t seed = 0; seed < 8; seed++) {
    sheaf_problem *problem = make_scene((SceneRecipe){.poses = 4, .points = 20000, .seed = seed});
    sheaf_solver *solver = make_solver(problem, "precision=fp32");
    System *system = linearize_solver(solver, 1e-12, true);
    for (int axis = 0; axis < 3; axis++) assert_near(stiffness_of_a_turn(system, axis), 0, 5e-10);
    sheaf_solver_free(solver);
    sheaf_problem_free(problem);
    free_matrices();
  }
}

int main(int argc, char **argv) {
  if (!use_backend(argc, argv)) return EXIT_SKIPPED;
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(any_rotation_gives_the_dense_system),
      cmocka_unit_test(a_focal_length_may_start_at_zero),
      cmocka_unit_test(floats_keep_the_null_space),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
