/* The matrix-free operators and the Jacobi family against their dense definitions. */
#include "support/dense.h"
#include "support/scenes.h"
#include "support/testing.h"

#include <math.h>

static const double LAMBDA = 1e-2;

typedef struct Case {
  SceneRecipe recipe;
  const char *options;
  bool holds_parts;
} Case;

static const Case CASES[] = {
    {{.poses = 5, .points = 21}, "", false},
    {{.poses = 5, .points = 21, .outliers = 0.1}, "preset=ceres loss=huber", true},
    {{.poses = 7, .points = 20, .cameras = 4, .model = SHEAF_CAMERA_SIMPLE_RADIAL},
     "loss=cauchy",
     true},
    {{.poses = 6, .points = 20, .cameras = 1, .model = SHEAF_CAMERA_RADIAL}, "preset=ceres", false},
    {{.poses = 9, .points = 22, .cameras = 7, .model = MIXED_MODELS},
     "constant=none loss=soft_l1",
     false},
    {{.poses = 4, .points = 19, .model = SHEAF_CAMERA_OPENCV}, "constant=focal,points", false},
    {{.poses = 4, .points = 17, .cameras = 2, .model = SHEAF_CAMERA_OPENCV_FISHEYE}, "", false},
    {{.poses = 13, .points = 12, .cameras = 6, .model = MIXED_MODELS}, "", false},
    {{.poses = 35, .points = 6, .cameras = 2, .shortest = 30}, "", false},
};

typedef struct Subject {
  sheaf_problem *problem;
  sheaf_solver *solver;
  System *system;
  DenseSystem dense;
  double tolerance;
} Subject;

static void for_each_case(const char *options, void (*check)(Subject *)) {
  for (size_t i = 0; i < 2 * sizeof CASES / sizeof *CASES; i++) {
    const Case *at = &CASES[i / 2];
    SceneRecipe recipe = at->recipe;
    recipe.noise = recipe.disturbance = 1;
    recipe.seed = i;
    Subject subject = {.problem = make_scene(recipe), .tolerance = i % 2 ? 1e-4 : 1e-7};
    for (int part = 0; part < 3 && at->holds_parts; part++)
      assert_int_equal(sheaf_problem_set_constant(subject.problem, part, 1, true, NULL), SHEAF_OK);
    subject.solver = make_solver(subject.problem, "jacobian=recompute %s %s precision=%s",
                                 at->options, options, i % 2 ? "fp32" : "fp64");
    subject.system = linearize_solver(
        subject.solver, LAMBDA, subject.solver->options.settings.linear_solver != SOLVER_CGNR);
    subject.dense = dense_system(subject.solver, LAMBDA);
    check(&subject);
    sheaf_solver_free(subject.solver);
    sheaf_problem_free(subject.problem);
    free_matrices();
  }
}

static Matrix vector_of(const Subject *subject, const double *vector) {
  return downloaded(subject->system->backend, vector, subject->system->size);
}

static void check_reduced_system(Subject *subject) {
  System *system = subject->system;
  const DenseSystem *dense = &subject->dense;
  const Matrix damping = diagonal_matrix(vector_of(subject, system->damping));
  const Matrix S = matrix_of(system->backend, system->size, system->product, system->product_owner);
  assert_near(scaled_distance(damping, dense->damping, dense->damping), 0, subject->tolerance);
  assert_near(scaled_distance(plus(S, 1, damping), dense->S, dense->B), 0, subject->tolerance);
  assert_near(relative_distance(vector_of(subject, system->sums.rhs), dense->rhs), 0,
              subject->tolerance);
  assert_near(relative_distance(vector_of(subject, system->sums.gradient),
                                times(transposed(dense->F), dense->r)),
              0, subject->tolerance);
}

static void the_reduced_system_is_the_dense_one(void **state) {
  (void)state;
  for_each_case("preconditioner=schur_jacobi", check_reduced_system);
  for_each_case("jacobian=blocks", check_reduced_system);
  for_each_case("jacobian=csr", check_reduced_system);
}

static void check_preconditioner(Subject *subject, Matrix expected) {
  const Matrix actual = preconditioner_matrix(subject->system);
  assert_near(scaled_distance(actual, expected, expected), 0, 10 * subject->tolerance);
  assert_near(scaled_distance(actual, transposed(actual), expected), 0, subject->tolerance);
  inverse(actual);
}

static Matrix jacobi_of(const Subject *subject) {
  return inverse(block_diagonal_of(subject->dense.B, subject->system->scene->blocks.width));
}

static void check_identity(Subject *subject) {
  check_preconditioner(subject, identity_matrix(subject->system->size));
}

static void check_jacobi(Subject *subject) { check_preconditioner(subject, jacobi_of(subject)); }

/* A shared lens's block leaves out what pairs of different observations add. */
static void check_schur_jacobi(Subject *subject) {
  const DenseSystem *dense = &subject->dense;
  const Blocks *blocks = &subject->system->scene->blocks;
  const Matrix eliminated = times(times(dense->E, dense->C_inverse), transposed(dense->E));
  const Matrix own_pairs =
      times(transposed(dense->F), times(block_diagonal_of(eliminated, 2), dense->F));
  const Matrix S = blocks->shared_views ? plus(dense->B, -1, own_pairs) : dense->S;
  check_preconditioner(subject, inverse(block_diagonal_of(S, blocks->width)));
}

static void check_power_series(Subject *subject) {
  const Matrix B_inverse = jacobi_of(subject);
  const Matrix ratio =
      plus(identity_matrix(B_inverse.rows), -1, times(B_inverse, subject->dense.S));
  Matrix sum = B_inverse;
  for (int power = 1; power <= 5; power++) sum = plus(B_inverse, 1, times(ratio, sum));
  check_preconditioner(subject, sum);
}

static void preconditioners_are_their_definitions(void **state) {
  (void)state;
  for_each_case("preconditioner=identity", check_identity);
  for_each_case("preconditioner=jacobi", check_jacobi);
  for_each_case("preconditioner=schur_jacobi", check_schur_jacobi);
  for_each_case("preconditioner=jacobi jacobian=blocks", check_jacobi);
  for_each_case("preconditioner=schur_jacobi jacobian=blocks", check_schur_jacobi);
  for_each_case("preconditioner=schur_power_series_expansion", check_power_series);
}

static void check_step(Subject *subject) {
  const DenseSystem *dense = &subject->dense;
  const Report report = engine_try_step(&subject->solver->engine, LAMBDA, true);
  const Matrix x = times(inverse(dense->S), dense->rhs);
  const Matrix moved = plus(dense->r, 1, times(dense->F, x));
  const Matrix y = times(dense->C_inverse, times(transposed(dense->E), moved));
  const Matrix left = plus(moved, -1, times(dense->E, y));
  const double decrease = 0.5 * (dot(dense->r, dense->r) - dot(left, left));
  const double tolerance = 30 * subject->tolerance;
  assert_near(relative_distance(times(dense->F, vector_of(subject, subject->system->step)),
                                times(dense->F, x)),
              0, tolerance);
  assert_near((report.decrease + report.views.decrease + report.points.decrease) / decrease, 1,
              tolerance);
  assert_near(report.points.step_square, dot(y, y), tolerance * report.points.step_square);
}

static void a_tight_solve_gives_the_dense_step_and_its_decrease(void **state) {
  (void)state;
  for_each_case("preconditioner=schur_jacobi eta=1e-18", check_step);
  for_each_case("preconditioner=jacobi eta=1e-18 trace=true", check_step);
  for_each_case("jacobian=csr eta=1e-18 trace=true", check_step);
  for_each_case("linear_solver=cgnr eta=1e-17", check_step);
  for_each_case("linear_solver=cgnr preconditioner=identity jacobian=blocks eta=1e-17", check_step);
  for_each_case("linear_solver=power_series eta=1e-15 max_linear_solver_iterations=5000",
                check_step);
}

static double decrease_of(const DenseSystem *dense, Matrix x) {
  return dot(x, plus(dense->rhs, -0.5, times(dense->S, x)));
}

static int guesses, losing_guesses;

/* The textbook's CG, three times, and then the iteration that the docs give. */
static void check_guess(Subject *subject) {
  if (subject->system->scene->at.all_points_held) return; /* one iteration leaves no residual */
  const DenseSystem *dense = &subject->dense;
  const Matrix M = preconditioner_matrix(subject->system);
  Matrix r = dense->rhs, x = zero_matrix(r.rows, 1), p = x;
  double alpha = 0, beta = 0, rz = INFINITY;
  for (int i = 0; i < 3; i++) {
    const Matrix z = times(M, r);
    beta = dot(r, z) / rz;
    rz = dot(r, z);
    p = plus(z, beta, p);
    alpha = rz / dot(p, times(dense->S, p));
    x = plus(x, alpha, p);
    r = plus(r, -alpha, times(dense->S, p));
  }
  alpha = fmin(1.2 * alpha, 2);
  beta = fmin(beta, 0.7);
  const Matrix guessed = plus(x, alpha, plus(times(M, r), beta, p));
  guesses++;
  losing_guesses += decrease_of(dense, guessed) < decrease_of(dense, x);
  const Report report = engine_try_step(&subject->solver->engine, LAMBDA, true);
  const Matrix step = vector_of(subject, subject->system->step);
  assert_int_equal(report.linear_iterations, 3);
  assert_near(
      relative_distance(times(dense->F, plus(step, -1, x)), times(dense->F, plus(guessed, -1, x))),
      0, 100 * subject->tolerance);
  assert_near(report.decrease / (decrease_of(dense, x) + 0.5 * alpha * beta * rz), 1,
              30 * subject->tolerance);
}

static void adaptive_forcing_guesses_one_more_iteration(void **state) {
  (void)state;
  for_each_case("forcing=adaptive eta=0 max_linear_solver_iterations=3 "
                "preconditioner=schur_jacobi",
                check_guess);
  for_each_case("forcing=adaptive eta=0 max_linear_solver_iterations=3 "
                "preconditioner=jacobi trace=true",
                check_guess);
  assert_true(10 * losing_guesses < guesses);
}

int main(int argc, char **argv) {
  if (!use_backend(argc, argv)) return EXIT_SKIPPED;
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(the_reduced_system_is_the_dense_one),
      cmocka_unit_test(preconditioners_are_their_definitions),
      cmocka_unit_test(a_tight_solve_gives_the_dense_step_and_its_decrease),
      cmocka_unit_test(adaptive_forcing_guesses_one_more_iteration),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
