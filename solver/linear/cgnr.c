/* CG on the normal equations (J'J + damping) x = -J'r, without eliminating the points. */
#include "linear/cgnr.h"

CgnrPoints cgnr_points(const System *system) {
  const Scene *scene = system->scene;
  return (CgnrPoints){.at = scene->at,
                      .points = scene->layout.points,
                      .all_points = scene->layout.all_points,
                      .lambda = system->lambda};
}

static void product(void *owner, const double *x, double *y) {
  const Cgnr *self = owner;
  const System *system = self->system;
  system->kind->normal_product(system->jacobian, (NormalProduct){.x = x,
                                                                 .point_x = x + system->size,
                                                                 .y = y,
                                                                 .point_y = y + system->size,
                                                                 .point_scale = self->point_scale});
}

static void *create(System *system) {
  enum { VECTORS = 10 };
  Backend *backend = system->backend;
  const int64_t size = cg_size(system);
  backend_require(backend, (double)size * VECTORS * sizeof(double));
  Cgnr *self = backend_host(backend, 1, sizeof *self);
  if (!self) return NULL;
  self->system = system;
  self->rhs = backend_zeros(backend, size, sizeof(double));
  self->damping = backend_zeros(backend, size, sizeof(double));
  self->x = backend_zeros(backend, size, sizeof(double));
  self->point_scale = backend_zeros(backend, size - system->size, sizeof(double));
  system->point_step = backend_zeros(backend, system->scene->layout.all_points, sizeof(double[3]));
  system->product = product;
  system->product_owner = self;
  self->cg = cg_create(system, size);
  return self;
}

static void solve(void *state, System *system) {
  Cgnr *self = state;
  Backend *backend = system->backend;
  const size_t block_bytes = system->size * sizeof(double);
  system_linearize(system, false);
  backend_copy(backend, self->rhs, system->sums.rhs, block_bytes);
  backend_copy(backend, self->damping, system->damping, block_bytes);
  CgnrPoints points = cgnr_points(system);
  points.scale = self->point_scale;
  points.rhs = self->rhs + system->size;
  points.damping = self->damping + system->size;
  prepare_cgnr_points(backend, (points.points + backend->lanes - 1) / backend->lanes, &points);
  cg_prepare(&self->cg, system);

  phase_enter(system->phases, PHASE_LINEAR_SOLVER, 0);
  cg_solve(&self->cg, system, self->damping, self->rhs, self->x);
  backend_copy(backend, system->step, self->x, block_bytes);
  points.in = self->x + system->size;
  points.out = system->point_step;
  unscale_cgnr_points(backend, points.points, &points);
}

const LinearSolver cgnr_solver = {create, solve};
