#include "formats/orientation.h"
#include "linear/cg.h"
#include "model/intrinsics.h"
#include "support/dense.h"
#include "support/testing.h"

#include <string.h>

System *linearize_solver(sheaf_solver *solver, double lambda, bool eliminated) {
  System *system = &solver->engine.system;
  engine_evaluate(&solver->engine);
  system_scale_columns(system);
  system->lambda = lambda;
  system->moved = true;
  system_linearize(system, eliminated);
  return system;
}

/* P' = R(w) P + v, for a step along one of those six axes. */
static void step_pose(double *pose, int axis, double length) {
  if (axis >= 3) {
    pose[axis] += length;
    return;
  }
  double w[3] = {0};
  w[axis] = length;
  const Matrix turn = zero_matrix(3, 3);
  const Matrix rotation = zero_matrix(3, 3);
  matrix_from_angle_axis(w, turn.values);
  matrix_from_angle_axis(pose, rotation.values);
  angle_axis_from_matrix(times(turn, rotation).values, pose);
  memcpy(pose + 3, times(turn, (Matrix){3, 1, pose + 3}).values, sizeof w);
}

/* Adds factor times the derivative by `*parameter`, or by that axis of its pose, to a column. */
static void add_derivative(sheaf_problem *problem, double *parameter, int pose_axis, double factor,
                           Matrix jacobian, int64_t column) {
  static const double LENGTHS[] = {1e-3, -1e-3, 2e-3, -2e-3};
  static const double WEIGHTS[] = {8 / 12e-3, -8 / 12e-3, -1 / 12e-3, 1 / 12e-3};
  const Matrix residuals = zero_matrix(jacobian.rows, 1);
  double saved[POSE_SIZE];
  const size_t bytes = pose_axis < 0 ? sizeof *saved : sizeof saved;
  memcpy(saved, parameter, bytes);
  for (int sample = 0; sample < 4; sample++) {
    if (pose_axis < 0)
      *parameter += LENGTHS[sample];
    else
      step_pose(parameter, pose_axis, LENGTHS[sample]);
    assert_int_equal(sheaf_problem_residuals(problem, residuals.values, NULL), SHEAF_OK);
    memcpy(parameter, saved, bytes);
    for (int64_t row = 0; row < jacobian.rows; row++)
      ENTRY(jacobian, row, column) += factor * WEIGHTS[sample] * residuals.values[row];
  }
}

/* Rounding leaves dust in the rows that do not depend on a parameter. */
static void sweep_dust(Matrix jacobian) {
  for (int64_t i = 0; i < jacobian.rows * jacobian.columns; i++)
    if (fabs(jacobian.values[i]) < 1e-9) jacobian.values[i] = 0;
}

static Matrix camera_jacobian(sheaf_solver *solver) {
  const Scene *scene = &solver->engine.scene;
  sheaf_problem *problem = solver->problem;
  const int width = scene->blocks.width;
  const bool is_narrow = width == POSE_SIZE + NARROW_LENS;
  const Matrix F = zero_matrix(2 * problem->arrays.observation_count, solver->engine.system.size);
  for (int64_t view = 0; view < scene->blocks.views; view++) {
    double *pose = problem->poses + POSE_SIZE * (int64_t)scene->view_poses[view];
    for (int axis = 0; axis < POSE_SIZE; axis++)
      if (solver->options.settings.preset == PRESET_CERES)
        add_derivative(problem, pose + axis, -1, 1, F, view * width + axis);
      else
        add_derivative(problem, pose, axis, 1, F, view * width + axis);
    if (view && scene->owners[view] == scene->owners[view - 1]) continue;
    const int64_t camera = problem->pose_cameras[scene->view_poses[view]];
    const CameraModel *model = camera_model(problem->camera_models[camera]);
    for (int i = 0; i < model->size; i++)
      if (POSE_SIZE + lens_place(model, i, is_narrow) < width)
        add_derivative(
            problem, problem->intrinsics + camera * problem->arrays.intrinsics_stride + i, -1,
            lens_sign(model, i), F,
            (int64_t)scene->owners[view] * width + POSE_SIZE + lens_place(model, i, is_narrow));
  }
  sweep_dust(F);
  return times(
      F, diagonal_matrix(downloaded(&solver->engine.backend, scene->blocks.scale, F.columns)));
}

static Matrix point_jacobian(sheaf_solver *solver) {
  sheaf_problem *problem = solver->problem;
  const Matrix E =
      zero_matrix(2 * problem->arrays.observation_count, 3 * problem->arrays.point_count);
  const bool *held = problem->constant[SHEAF_POINT];
  for (int64_t j = 0; j < E.columns; j++)
    if (!(solver->options.settings.constant & CONSTANT_POINTS) && !(held && held[j / 3]))
      add_derivative(problem, problem->points + j, -1, 1, E, j);
  sweep_dust(E);
  return E;
}

static double loss_slope(const Settings *settings, double square) {
  const double a = settings->loss_scale;
  switch (settings->loss) {
  case LOSS_HUBER: return square > a * a ? a / sqrt(square) : 1;
  case LOSS_SOFT_L1: return a / sqrt(a * a + square);
  case LOSS_CAUCHY: return a * a / (a * a + square);
  default: return 1;
  }
}

static void weigh_rows(const Settings *settings, DenseSystem *system) {
  const Matrix parts[] = {system->F, system->E, system->r};
  for (int64_t row = 0; row < system->r.rows; row += 2) {
    const double *r = system->r.values + row;
    const double weight = sqrt(loss_slope(settings, r[0] * r[0] + r[1] * r[1]));
    for (int part = 0; part < 3; part++)
      for (int64_t i = 0; i < 2 * parts[part].columns; i++) ENTRY(parts[part], row, i) *= weight;
  }
}

static Matrix damping_of(Matrix normal, double lambda) {
  const Matrix damping = zero_matrix(normal.rows, normal.rows);
  for (int64_t i = 0; i < normal.rows; i++)
    ENTRY(damping, i, i) = ENTRY(normal, i, i) > 0 ? lambda * ENTRY(normal, i, i) : 1;
  return damping;
}

DenseSystem dense_system(sheaf_solver *solver, double lambda) {
  DenseSystem out = {.F = camera_jacobian(solver), .E = point_jacobian(solver)};
  out.r = zero_matrix(out.F.rows, 1);
  assert_int_equal(sheaf_problem_residuals(solver->problem, out.r.values, NULL), SHEAF_OK);
  weigh_rows(&solver->options.settings, &out);
  const Matrix Ft = transposed(out.F);
  const Matrix Et = transposed(out.E);
  const Matrix FtF = times(Ft, out.F);
  const Matrix EtE = times(Et, out.E);
  out.damping = damping_of(FtF, lambda);
  for (int64_t i = 0; i < FtF.rows && solver->options.settings.preset == PRESET_CERES; i++)
    ENTRY(out.damping, i, i) = fmax(ENTRY(out.damping, i, i), 1e-6 * lambda);
  out.point_damping = damping_of(EtE, lambda);
  out.B = plus(FtF, 1, out.damping);
  out.C_inverse = inverse(plus(EtE, 1, out.point_damping));
  const Matrix W = times(Ft, out.E);
  const Matrix WC = times(W, out.C_inverse);
  out.S = plus(out.B, -1, times(WC, transposed(W)));
  out.rhs = plus(times(WC, times(Et, out.r)), -1, times(Ft, out.r));
  return out;
}

typedef struct Applied {
  Cg cg;
  System *system;
} Applied;

static void precondition(void *owner, const double *r, double *z) {
  Applied *applied = owner;
  applied->cg.preconditioner->apply(applied->cg.preconditioner_state, applied->system, r, z);
}

Matrix preconditioner_matrix(System *system) {
  Applied applied = {cg_create(system, system->size), system};
  cg_prepare(&applied.cg, system);
  return matrix_of(system->backend, system->size, precondition, &applied);
}
