/* CGNR's matrix and preconditioners against their dense definitions, over every Jacobian. */
#include "linear/cgnr.h"
#include "preconditioners/subset.h"
#include "support/dense.h"
#include "support/scenes.h"
#include "support/testing.h"

static const double LAMBDA = 1e-2;

static const struct {
  SceneRecipe recipe;
  const char *options;
} SCENES[] = {
    {{.poses = 6, .points = 19, .outliers = 0.1}, "preset=ceres loss=huber"},
    {{.poses = 7, .points = 18, .cameras = 3, .model = MIXED_MODELS}, "constant=none loss=cauchy"},
    {{.poses = 5, .points = 17, .cameras = 2, .model = SHEAF_CAMERA_RADIAL}, ""},
};

static const struct {
  const char *name;
  double tolerance;
} PRECISIONS[] = {{"fp64", 1e-7}, {"fp32", 1e-4}, {"bf16", 2e-2}};

typedef struct Subject {
  sheaf_solver *solver;
  System *system;
  Cgnr *cgnr;
  Matrix J, r, damping; /* in the solver's order and scale */
  double tolerance;
} Subject;

static void find_dense_system(Subject *subject) {
  const DenseSystem dense = dense_system(subject->solver, LAMBDA);
  System *system = subject->system;
  const Layout *layout = &system->scene->layout;
  uint32_t *order = backend_host(system->backend, layout->points, sizeof *order);
  backend_download(system->backend, order, layout->point_order, layout->points * sizeof *order);
  const Matrix squares = times(transposed(dense.E), dense.E);
  const int64_t size = cg_size(system);
  subject->r = dense.r;
  subject->J = zero_matrix(dense.F.rows, size);
  subject->damping = zero_matrix(size, size);
  for (int64_t j = 0; j < size; j++) {
    const int64_t at = j - system->size;
    const int64_t from = at < 0 ? j : 3L * order[at % layout->points] + at / layout->points;
    const double scale = at < 0 ? 1 : 1 / (1 + sqrt(ENTRY(squares, from, from)));
    for (int64_t i = 0; i < dense.F.rows; i++)
      ENTRY(subject->J, i, j) = scale * ENTRY(at < 0 ? dense.F : dense.E, i, from);
    ENTRY(subject->damping, j, j) =
        scale * scale * ENTRY(at < 0 ? dense.damping : dense.point_damping, from, from);
  }
}

/* A step is computed, so that all is prepared, and then left untaken. */
static void for_each_subject(const char *options, void (*check)(Subject *)) {
  for (size_t i = 0; i < 3 * sizeof SCENES / sizeof *SCENES; i++) {
    SceneRecipe recipe = SCENES[i / 3].recipe;
    recipe.noise = recipe.disturbance = 1;
    recipe.seed = i;
    sheaf_problem *problem = make_scene(recipe);
    for (int part = 0; part < 3; part++)
      assert_int_equal(sheaf_problem_set_constant(problem, part, 1, true, NULL), SHEAF_OK);
    Subject subject = {.tolerance = PRECISIONS[i % 3].tolerance};
    subject.solver = make_solver(problem, "linear_solver=cgnr precision=%s %s %s",
                                 PRECISIONS[i % 3].name, SCENES[i / 3].options, options);
    subject.system = linearize_solver(subject.solver, LAMBDA, false);
    subject.cgnr = subject.solver->engine.method_state;
    subject.solver->engine.method->solve(subject.cgnr, subject.system);
    find_dense_system(&subject);
    check(&subject);
    sheaf_solver_free(subject.solver);
    sheaf_problem_free(problem);
    free_matrices();
  }
}

static Matrix normal_matrix(const Subject *subject, Matrix rows) {
  return plus(times(transposed(rows), rows), 1, subject->damping);
}

static void check_system(Subject *subject) {
  System *system = subject->system;
  const int64_t size = cg_size(system);
  const Matrix expected = normal_matrix(subject, subject->J);
  const Matrix actual =
      plus(matrix_of(system->backend, size, system->product, system->product_owner), 1,
           diagonal_matrix(downloaded(system->backend, subject->cgnr->damping, size)));
  const Matrix rhs = plus(zero_matrix(size, 1), -1, times(transposed(subject->J), subject->r));
  assert_near(scaled_distance(actual, expected, expected), 0, subject->tolerance);
  assert_near(scaled_distance(actual, transposed(actual), expected), 0,
              fmin(subject->tolerance, 1e-5));
  assert_near(relative_distance(downloaded(system->backend, subject->cgnr->rhs, size), rhs), 0,
              subject->tolerance);
}

static void the_normal_equations_are_the_dense_ones(void **state) {
  (void)state;
  for_each_subject("jacobian=recompute", check_system);
  for_each_subject("jacobian=blocks", check_system);
  for_each_subject("jacobian=csr", check_system);
}

static void precondition(void *owner, const double *r, double *z) {
  const Subject *subject = owner;
  const Cg *cg = &subject->cgnr->cg;
  cg->preconditioner->apply(cg->preconditioner_state, subject->system, r, z);
}

static void check_preconditioner(Subject *subject, Matrix expected) {
  const Matrix actual = matrix_of(subject->system->backend, expected.rows, precondition, subject);
  assert_near(scaled_distance(actual, expected, expected), 0, 10 * subject->tolerance);
  assert_near(scaled_distance(actual, transposed(actual), expected), 0,
              fmin(subject->tolerance, 1e-4));
  inverse(actual);
}

static void check_identity(Subject *subject) {
  check_preconditioner(subject, identity_matrix(subject->J.columns));
}

static int64_t block_of(const System *system, int64_t entry) {
  if (entry < system->size) return entry / system->scene->blocks.width;
  return system->size + (entry - system->size) % system->scene->layout.points;
}

static void check_jacobi(Subject *subject) {
  const Matrix M = normal_matrix(subject, subject->J);
  for (int64_t i = 0; i < M.rows; i++)
    for (int64_t j = 0; j < M.rows; j++)
      if (block_of(subject->system, i) != block_of(subject->system, j)) ENTRY(M, i, j) = 0;
  check_preconditioner(subject, inverse(M));
}

static void check_subset(Subject *subject) {
  const bool *chosen = choose_subset(subject->system->backend, &subject->solver->problem->arrays,
                                     subject->system->settings->subset_share);
  const Matrix mask = zero_matrix(subject->J.rows, 1);
  for (int64_t i = 0; i < mask.rows; i++) mask.values[i] = chosen[i / 2] ? 1 : 0;
  check_preconditioner(subject,
                       inverse(normal_matrix(subject, times(diagonal_matrix(mask), subject->J))));
}

static void preconditioners_are_their_definitions(void **state) {
  (void)state;
  for_each_subject("preconditioner=identity", check_identity);
  for_each_subject("preconditioner=jacobi jacobian=recompute", check_jacobi);
  for_each_subject("preconditioner=jacobi jacobian=csr", check_jacobi);
  for_each_subject("preconditioner=subset jacobian=recompute", check_subset);
  for_each_subject("preconditioner=subset jacobian=blocks subset_share=0.5", check_subset);
}

static void a_subset_has_its_share_of_each_track_and_of_each_view(void **state) {
  (void)state;
  enum { POSES = 20, POINTS = 2000 };
  sheaf_problem *problem =
      make_scene((SceneRecipe){.poses = POSES, .points = POINTS, .shortest = 1});
  const sheaf_arrays *arrays = sheaf_problem_arrays(problem);
  Backend backend;
  backend_open(&backend, -1, 0, 1);
  for (int quarters = 0; quarters <= 4; quarters++) {
    const bool *chosen = choose_subset(&backend, arrays, quarters / 4.0);
    double by_point[POINTS][2] = {{0}};
    double by_pose[POSES][2] = {{0}};
    double kept = 0;
    for (int64_t i = 0; i < arrays->observation_count; i++) {
      by_point[arrays->observation_points[i]][chosen[i]]++;
      by_pose[arrays->observation_poses[i]][chosen[i]]++;
      kept += chosen[i];
    }
    for (int i = 0; i < POINTS; i++) {
      const double length = by_point[i][0] + by_point[i][1];
      assert_near(by_point[i][1], fmax(length * quarters / 4, fmin(length, 2)), 0.75);
    }
    for (int i = 0; i < POSES; i++)
      assert_near(by_pose[i][1] / (by_pose[i][0] + by_pose[i][1]),
                  kept / (double)arrays->observation_count, 0.06);
  }
  backend_close(&backend);
  sheaf_problem_free(problem);
}

int main(int argc, char **argv) {
  if (!use_backend(argc, argv)) return EXIT_SKIPPED;
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(the_normal_equations_are_the_dense_ones),
      cmocka_unit_test(preconditioners_are_their_definitions),
      cmocka_unit_test(a_subset_has_its_share_of_each_track_and_of_each_view),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
