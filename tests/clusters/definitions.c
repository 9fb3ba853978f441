/* two_grid and the cluster preconditioners against their dense definitions. */
#include "linear/cg.h"
#include "model/rotation.h"
#include "preconditioners/clustered/clustered.h"
#include "preconditioners/two_grid.h"
#include "support/dense.h"
#include "support/scenes.h"
#include "support/testing.h"

typedef struct Case {
  SceneRecipe recipe;
  const char *options;
  bool holds_parts;
} Case;

static const Case CASES[] = {
    {{.poses = 26, .points = 45, .longest = 4}, "", false},
    {{.poses = 20, .points = 36, .longest = 5, .outliers = 0.1}, "preset=ceres loss=huber", true},
    {{.poses = 20, .points = 36, .longest = 5, .cameras = 13, .model = SHEAF_CAMERA_SIMPLE_RADIAL},
     "loss=cauchy",
     true},
    {{.poses = 16, .points = 30, .longest = 4, .cameras = 12, .model = MIXED_MODELS},
     "constant=none loss=soft_l1",
     false},
    {{.poses = 14, .points = 5, .longest = 3, .model = SHEAF_CAMERA_RADIAL}, "", false},
    {{.poses = 6, .points = 25, .shortest = 6}, "constant=focal", false},
    {{.poses = 4, .points = 12}, "constant=poses", false},
};

typedef struct Precision {
  const char *name;
  double tolerance;
} Precision;

static const Precision PRECISIONS[] = {{"fp64", 1e-6}, {"fp32", 1e-3}, {"bf16", 0.2}};

typedef struct Subject {
  sheaf_problem *problem;
  System *system;
  DenseSystem dense;
  Cg cg;
  double tolerance;
} Subject;

static void precondition(void *owner, const double *r, double *z) {
  Subject *subject = owner;
  subject->cg.preconditioner->apply(subject->cg.preconditioner_state, subject->system, r, z);
}

/* The damping is that of a second try at the same parameters, as after a rejected step. */
static void check_case(const Case *at, Precision precision, const char *options, double lambda,
                       Matrix (*definition)(Subject *)) {
  SceneRecipe recipe = at->recipe;
  recipe.noise = recipe.disturbance = 1;
  recipe.seed = recipe.poses;
  Subject subject = {.problem = make_scene(recipe), .tolerance = precision.tolerance};
  for (int part = 0; part < 3 && at->holds_parts; part++)
    assert_int_equal(sheaf_problem_set_constant(subject.problem, part, 1, true, NULL), SHEAF_OK);
  sheaf_solver *solver = make_solver(subject.problem, "%s %s jacobian=recompute precision=%s",
                                     at->options, options, precision.name);
  System *system = subject.system = linearize_solver(solver, 7 * lambda, true);
  subject.cg = cg_create(system, system->size);
  cg_prepare(&subject.cg, system);
  system->lambda = lambda;
  system->moved = false;
  system_linearize(system, true);
  cg_prepare(&subject.cg, system);

  subject.dense = dense_system(solver, lambda);
  const Matrix actual = matrix_of(system->backend, system->size, precondition, &subject);
  const Matrix expected = definition(&subject);
  const double distance = scaled_distance(actual, expected, expected);
  if (!(distance <= precision.tolerance))
    fail_msg("%d poses, %s %s %s: off by %g", recipe.poses, at->options, options, precision.name,
             distance);
  assert_near(scaled_distance(actual, transposed(actual), expected), 0, 1e-10);
  inverse(actual);
  assert_int_equal(system->scene->report->breakdowns[BREAKDOWN_BLOCK], 0);
  sheaf_solver_free(solver);
  sheaf_problem_free(subject.problem);
  free_matrices();
}

static void for_each_case(const char *options, Matrix (*definition)(Subject *)) {
  for (size_t i = 0; i < sizeof CASES / sizeof *CASES; i++)
    for (int precision = 0; precision < (i == 2 ? 3 : 2); precision++)
      check_case(&CASES[i], PRECISIONS[precision], options, 1e-2, definition);
}

/* The blocks of schur_jacobi: a shared lens's leaves out pairs of different observations. */
static Matrix diagonal_blocks(const Subject *subject) {
  const DenseSystem *dense = &subject->dense;
  const Matrix eliminated = times(times(dense->E, dense->C_inverse), transposed(dense->E));
  const Matrix own_pairs =
      times(transposed(dense->F), times(block_diagonal_of(eliminated, 2), dense->F));
  return block_diagonal_of(plus(dense->B, -1, own_pairs), subject->system->scene->blocks.width);
}

/* Each view's pose columns of P must move the pixels as that similarity of the points does. */
static void check_similarities(const Subject *subject, const int32_t *seers, Matrix P) {
  const CoarseSpace *space = &((const TwoGrid *)subject->cg.preconditioner_state)->space;
  const Scene *scene = subject->system->scene;
  const sheaf_arrays *arrays = sheaf_problem_arrays(subject->problem);
  const Matrix anchors =
      downloaded(scene->backend, (const double *)space->anchors, 4L * space->aggregates);
  const Matrix moved = times(subject->dense.F, P);
  for (int64_t row = 0; row < moved.rows; row++) {
    const int64_t point = arrays->observation_points[row / 2];
    const double *E = &ENTRY(subject->dense.E, row, 3 * point);
    int32_t view = 0;
    while (scene->view_poses[view] != arrays->observation_poses[row / 2]) view++;
    if (seers[view] == space->aggregates || DOT3(E, E) == 0) continue;
    double offset[3];
    double expected[SIMILARITY_MODES];
    for (int i = 0; i < 3; i++) {
      offset[i] = arrays->points[3 * point + i] - anchors.values[4 * seers[view] + i];
      expected[3 + i] = E[i];
    }
    CROSS(expected, offset, E);
    expected[6] = DOT3(offset, E);
    for (int mode = 0; mode < SIMILARITY_MODES; mode++)
      assert_near(ENTRY(moved, row, seers[view] * space->factor.width + mode), expected[mode],
                  1e-7 * sqrt(DOT3(E, E)));
  }
}

static int32_t most_aggregates;

static Matrix two_grid_definition(Subject *subject) {
  const CoarseSpace *space = &((const TwoGrid *)subject->cg.preconditioner_state)->space;
  Backend *backend = subject->system->backend;
  const Blocks *blocks = &subject->system->scene->blocks;
  const int64_t modes = space->factor.width;
  const int32_t *seers = host_copy(backend, space->seers, blocks->views);
  const Matrix basis = downloaded(backend, space->basis, blocks->views * blocks->width * modes);
  const Matrix P = zero_matrix(subject->system->size, space->aggregates * modes);
  for (int64_t i = 0; i < basis.rows; i++) {
    const int32_t aggregate = seers[i / modes / blocks->width];
    if (aggregate < space->aggregates)
      ENTRY(P, i / modes, aggregate * modes + i % modes) = basis.values[i];
  }
  check_similarities(subject, seers, P);
  if (space->aggregates > most_aggregates) most_aggregates = space->aggregates;

  /* An aggregate that sees nothing has no coarse space. */
  const Matrix moved = times(subject->dense.F, P);
  const Matrix seen = times(transposed(moved), moved);
  for (int64_t i = 0; i < P.rows * P.columns; i++)
    if (ENTRY(seen, i % P.columns, i % P.columns) == 0) P.values[i] = 0;
  const Matrix coarse = times(transposed(P), times(subject->dense.S, P));
  for (int64_t i = 0; i < coarse.rows; i++) ENTRY(coarse, i, i) += ENTRY(coarse, i, i) == 0;
  return plus(inverse(diagonal_blocks(subject)), 1,
              times(P, times(inverse(coarse), transposed(P))));
}

static void two_grid_is_its_definition(void **state) {
  (void)state;
  for_each_case("preconditioner=two_grid", two_grid_definition);
  assert_true(most_aggregates > 2);
}

static int halved_cases, linked_cases, clustered_cases;

static Matrix part_of(const Subject *subject, double coupling) {
  const Clustered *self = subject->cg.preconditioner_state;
  const Blocks *blocks = &subject->system->scene->blocks;
  const Matrix shares = identity_matrix(self->clusters.count);
  for (int64_t i = 0; i < self->links.count; i++)
    ENTRY(shares, self->links.rows[i], self->links.columns[i]) =
        ENTRY(shares, self->links.columns[i], self->links.rows[i]) = coupling;
  const Matrix M = diagonal_blocks(subject);
  const int32_t *groups = self->clusters.groups;
  for (int64_t i = 0; i < blocks->views * blocks->width; i++)
    for (int64_t j = 0; j < blocks->views * blocks->width; j++)
      ENTRY(M, i, j) = ENTRY(shares, groups[i / blocks->width], groups[j / blocks->width]) *
                       ENTRY(subject->dense.S, i, j);
  return M;
}

/* Whether the matrix is indefinite without nearly all of its damping. */
static bool lacks_margin(Matrix M, Matrix damping) {
  const Matrix A = plus(M, -0.25, damping);
  for (int64_t k = 0; k < A.rows; k++) {
    if (!(ENTRY(A, k, k) > 0)) return true;
    for (int64_t i = k + 1; i < A.rows; i++)
      for (int64_t j = k + 1; j <= i; j++)
        ENTRY(A, i, j) -= ENTRY(A, i, k) * ENTRY(A, j, k) / ENTRY(A, k, k);
  }
  return false;
}

static Matrix cluster_definition(Subject *subject) {
  const Clustered *self = subject->cg.preconditioner_state;
  if (self->coupling != 1) assert_true(lacks_margin(part_of(subject, 1), subject->dense.damping));
  halved_cases += self->coupling != 1;
  linked_cases += self->coupling == 1 && self->links.count > 1;
  clustered_cases += self->clusters.count < subject->system->scene->blocks.views;
  return inverse(part_of(subject, self->coupling == 1 ? 1 : 0.5));
}

static void cluster_jacobi_is_its_definition(void **state) {
  (void)state;
  for_each_case("preconditioner=cluster_jacobi", cluster_definition);
  assert_true(clustered_cases > 0);
  assert_int_equal(linked_cases + halved_cases, 0);
}

static void cluster_tridiagonal_is_its_definition(void **state) {
  (void)state;
  for_each_case("preconditioner=cluster_tridiagonal", cluster_definition);
  for_each_case("preconditioner=cluster_tridiagonal visibility_clustering=single_linkage",
                cluster_definition);
  assert_true(linked_cases > 0);
  assert_true(halved_cases > 0);
}

int main(int argc, char **argv) {
  if (!use_backend(argc, argv)) return EXIT_SKIPPED;
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(two_grid_is_its_definition),
      cmocka_unit_test(cluster_jacobi_is_its_definition),
      cmocka_unit_test(cluster_tridiagonal_is_its_definition),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
