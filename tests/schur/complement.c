/* The explicit S, its parts, its preconditioner and its factorisations against dense algebra. */
#include "schur/complement.h"
#include "algebra/sparse_cholesky.h"
#include "backends.h"
#include "linear/explicit_schur.h"
#include "support/dense.h"

#include <math.h>

static const double LAMBDA = 1e-2;

typedef struct Case {
  SceneRecipe recipe;
  const char *options;
  bool holds_parts;
  bool repeats_views; /* the last pose's observations go to the first, which leaves it unseen */
} Case;

static const Case CASES[] = {
    {{.poses = 5, .points = 21}, "", false, false},
    {{.poses = 5, .points = 21, .outliers = 0.1}, "preset=ceres loss=huber", true, true},
    {{.poses = 7, .points = 20, .cameras = 4, .model = SHEAF_CAMERA_SIMPLE_RADIAL},
     "loss=cauchy",
     true,
     false},
    {{.poses = 6, .points = 20, .cameras = 1, .model = SHEAF_CAMERA_RADIAL},
     "preset=ceres",
     false,
     true},
    {{.poses = 9, .points = 22, .cameras = 7, .model = MIXED_MODELS, .longest = 4},
     "constant=none loss=soft_l1",
     false,
     false},
    {{.poses = 4, .points = 19, .model = SHEAF_CAMERA_OPENCV},
     "constant=focal,points",
     false,
     true},
    {{.poses = 35, .points = 4, .cameras = 2, .shortest = 30}, "", false, false},
};

typedef struct Subject {
  sheaf_solver *solver;
  System *system;
  DenseSystem dense;
  double tolerance;
} Subject;

static sheaf_problem *problem_of(const Case *at, uint64_t seed) {
  SceneRecipe recipe = at->recipe;
  recipe.noise = recipe.disturbance = 1;
  recipe.seed = seed;
  sheaf_problem *plain = make_scene(recipe);
  sheaf_arrays arrays = *sheaf_problem_arrays(plain);
  int32_t poses[256];
  for (int64_t i = 0; i < arrays.observation_count; i++)
    poses[i] = arrays.observation_poses[i] % (recipe.poses - at->repeats_views);
  arrays.observation_poses = poses;
  sheaf_problem *problem = NULL;
  assert_int_equal(sheaf_problem_create(&arrays, &problem, NULL), SHEAF_OK);
  sheaf_problem_free(plain);
  for (int part = 0; part < 3 && at->holds_parts; part++)
    assert_int_equal(sheaf_problem_set_constant(problem, part, 1, true, NULL), SHEAF_OK);
  return problem;
}

static void for_each_case_in(const char *precision, double tolerance, const char *options,
                             void (*check)(Subject *)) {
  for (size_t i = 0; i < sizeof CASES / sizeof *CASES; i++) {
    sheaf_problem *problem = problem_of(&CASES[i], i);
    Subject subject = {.tolerance = tolerance};
    subject.solver = make_solver(problem, "%s %s jacobian=recompute precision=%s", CASES[i].options,
                                 options, precision);
    subject.system = linearize_solver(subject.solver, LAMBDA, true);
    subject.dense = dense_system(subject.solver, LAMBDA);
    check(&subject);
    sheaf_solver_free(subject.solver);
    sheaf_problem_free(problem);
    free_matrices();
  }
}

static void for_each_case(const char *options, void (*check)(Subject *)) {
  for_each_case_in("fp64", 1e-7, options, check);
  for_each_case_in("fp32", 1e-4, options, check);
}

static void check_product(Subject *subject) {
  System *system = subject->system;
  const DenseSystem *dense = &subject->dense;
  assert_true(system->product != system->kind->schur_product);
  explicit_schur_form(system);
  const Matrix S = matrix_of(system->backend, system->size, system->product, system->product_owner);
  assert_near(scaled_distance(plus(S, 1, dense->damping), dense->S, dense->B), 0,
              subject->tolerance);
  assert_near(scaled_distance(S, transposed(S), dense->B), 0, subject->tolerance / 1000);
}

static void the_product_is_the_dense_one(void **state) {
  (void)state;
  for_each_case("explicit_schur_complement=true", check_product);
  for_each_case_in("bf16", 1.0 / 256, "explicit_schur_complement=true", check_product);
}

static void check_block_jacobi(Subject *subject) {
  System *system = subject->system;
  const int width = system->scene->blocks.width;
  const int *breakdown = &system->scene->report->breakdowns[BREAKDOWN_BLOCK];
  explicit_schur_form(system);
  const Matrix expected = inverse(block_diagonal_of(subject->dense.S, width));
  const Matrix actual = preconditioner_matrix(system);
  assert_near(scaled_distance(actual, expected, expected), 0, 10 * subject->tolerance);
  inverse(actual);
  assert_false(*breakdown);

  /* An entry this large makes the first block indefinite. */
  backend_upload(system->backend, system->sums.blocks + 1, &(double){1e12}, sizeof(double));
  const Matrix replaced = preconditioner_matrix(system);
  assert_true(*breakdown);
  assert_true(ENTRY(replaced, 1, 0) == 0);
  assert_near(ENTRY(replaced, 0, 0) * ENTRY(subject->dense.S, 0, 0), 1, 10 * subject->tolerance);
  inverse(replaced);
}

static void block_jacobi_inverts_each_block_or_reports_it(void **state) {
  (void)state;
  const char *options = "explicit_schur_complement=true preconditioner=schur_jacobi";
  for_each_case(options, check_block_jacobi);
  for_each_case_in("bf16", 2e-3, options, check_block_jacobi);
}

static Matrix dense_copy(Backend *backend, BlockMatrix matrix) {
  const int width = matrix.width;
  const int32_t *rows = on_host(backend, matrix.rows, matrix.count, sizeof *rows);
  const int32_t *columns = on_host(backend, matrix.columns, matrix.count, sizeof *columns);
  matrix.values =
      on_host(backend, matrix.values, matrix.count, sizeof(double) * BLOCK_STRIDE((size_t)width));
  const Matrix copy = zero_matrix(matrix.order * width, matrix.order * width);
  for (int64_t block = 0; block < matrix.count; block++)
    for (int i = 0; i < width * width; i++) {
      const int row = rows[block] * width + i / width;
      const int column = columns[block] * width + i % width;
      ENTRY(copy, row, column) = ENTRY(copy, column, row) =
          block_entry(&matrix, block, i / width, i % width);
    }
  return copy;
}

static bool is_linked(int64_t block, int64_t other) { return block % 3 + other % 3 != 1; }

/* Three groups, of which the first two are not linked. */
static void check_part(Subject *subject) {
  const Scene *scene = subject->system->scene;
  Backend *backend = scene->backend;
  const Blocks *blocks = &scene->blocks;
  int32_t groups[40];
  for (int i = 0; i < blocks->count; i++) groups[i] = i % 3;
  const uint64_t links[] = {link_between(0, 2), link_between(2, 1)};
  const BlockChoice choice = {backend_duplicate(backend, groups, blocks->count, sizeof *groups),
                              backend_duplicate(backend, links, 2, sizeof *links), 2};
  const Complement part = complement_create(scene, choice, STORAGE_DOUBLE);
  complement_form(&part, scene);

  const DenseSystem *dense = &subject->dense;
  const sheaf_arrays *arrays = sheaf_problem_arrays(scene->problem);
  int32_t pose_views[40];
  for (int view = 0; view < blocks->views; view++) pose_views[scene->view_poses[view]] = view;
  const Matrix coupling = times(times(dense->E, dense->C_inverse), transposed(dense->E));
  for (int64_t i = 0; i < coupling.rows; i++)
    for (int64_t j = 0; j < coupling.rows; j++)
      ENTRY(coupling, i, j) *= is_linked(pose_views[arrays->observation_poses[i / 2]],
                                         pose_views[arrays->observation_poses[j / 2]]);
  const Matrix expected =
      plus(dense->B, -1, times(transposed(dense->F), times(coupling, dense->F)));
  for (int64_t i = 0; i < expected.rows; i++)
    for (int64_t j = 0; j < expected.rows; j++)
      ENTRY(expected, i, j) *= is_linked(i / blocks->width, j / blocks->width);
  const Matrix actual = plus(dense_copy(backend, part.matrix), 1, dense->damping);
  assert_near(scaled_distance(actual, expected, dense->B), 0, subject->tolerance);
}

static void a_part_holds_the_chosen_blocks(void **state) {
  (void)state;
  for_each_case("", check_part);
}

static void check_step(Subject *subject) {
  const DenseSystem *dense = &subject->dense;
  const System *system = subject->system;
  const Report report = engine_try_step(&subject->solver->engine, LAMBDA, true);
  const Matrix x = times(inverse(dense->S), dense->rhs);
  const Matrix step = downloaded(system->backend, system->step, system->size);
  const double tolerance = 30 * subject->tolerance;
  assert_near(relative_distance(times(dense->F, step), times(dense->F, x)), 0, tolerance);
  assert_near(2 * report.decrease / dot(x, dense->rhs), 1, tolerance);
  for (int i = 0; i < BREAKDOWN_COUNT; i++) assert_false(report.breakdowns[i]);
  if (!system->settings->explicit_schur_complement) assert_in_range(report.linear_iterations, 1, 2);
}

/* A negative damping makes S indefinite. */
static void check_failure(Subject *subject) {
  const System *system = subject->system;
  const Report report = engine_try_step(&subject->solver->engine, -2, true);
  assert_true(report.breakdowns[BREAKDOWN_FACTORIZATION]);
  assert_true(report.decrease == 0);
  engine_evaluate(&subject->solver->engine);
  const Report next = engine_try_step(&subject->solver->engine, LAMBDA, true);
  assert_false(next.breakdowns[BREAKDOWN_FACTORIZATION] || backend_failed(system->backend));
  assert_true(next.decrease > 0);
}

static void check_direct_solver(const char *options) {
  for_each_case(options, check_step);
  for_each_case(options, check_failure);
}

static void dense_schur_gives_the_dense_step(void **state) {
  (void)state;
  check_direct_solver("linear_solver=dense_schur");
}

static void sparse_schur_gives_the_dense_step(void **state) {
  (void)state;
  if (!sparse_cholesky_is_available()) skip();
  check_direct_solver("linear_solver=sparse_schur");
}

static void tight_cg_gives_the_dense_step(void **state) {
  (void)state;
  for_each_case("explicit_schur_complement=true eta=1e-14", check_step);
}

/* Blocks here take several runs, and kernels several threads. */
static void solves_agree_and_repeat(void **state) {
  (void)state;
  static const char *const METHODS[] = {"explicit_schur_complement=true",
                                        "linear_solver=dense_schur", "linear_solver=sparse_schur"};
  const SceneRecipe recipe = {
      .poses = 6, .points = 2500, .cameras = 4, .noise = 1, .disturbance = 1};
  const double best =
      final_cost_of(recipe, "linear_solver=iterative_schur", "precision=fp64 eta=1e-9");
  const double held =
      final_cost_of(recipe, "linear_solver=iterative_schur", "constant=poses,intrinsics");
  for (int i = 0; i < 2 + sparse_cholesky_is_available(); i++) {
    const double cost = final_cost_of(recipe, METHODS[i], "num_threads=1");
    assert_near(cost, best, 1e-4 * best);
    assert_true(cost == final_cost_of(recipe, METHODS[i], "num_threads=3"));
    assert_near(final_cost_of(recipe, METHODS[i], "constant=poses,intrinsics"), held, 1e-6 * held);
  }
}

int main(int argc, char **argv) {
  if (!use_backend(argc, argv)) return EXIT_SKIPPED;
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(the_product_is_the_dense_one),
      cmocka_unit_test(block_jacobi_inverts_each_block_or_reports_it),
      cmocka_unit_test(a_part_holds_the_chosen_blocks),
      cmocka_unit_test(dense_schur_gives_the_dense_step),
      cmocka_unit_test(sparse_schur_gives_the_dense_step),
      cmocka_unit_test(tight_cg_gives_the_dense_step),
      cmocka_unit_test(solves_agree_and_repeat),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
