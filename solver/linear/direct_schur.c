/* dense_schur and sparse_schur: S is formed and factorised.
 *
 * In single precision the factor only preconditions CG on the Jacobian's own products. That is
 * iterative refinement with the best step lengths, and it converges even where the rounded S
 * needs a shift to be positive definite. */
#include "linear/cg.h"
#include "linear/direct_schur_kernels.h"
#include "schur/block_cholesky.h"
#include "schur/complement.h"

enum { MOST_REFINEMENTS = 10, SHIFT_GROWTH = 8 };
static const double REFINEMENT_ETA = 1e-3;
/* Shares of the diagonal; the first is a few roundings of a float. */
static const double FIRST_SHIFT = 1e-6;
static const double MOST_SHIFT = 1e-3;

typedef struct DirectSchur {
  Complement complement;
  BlockCholesky *factor;
  bool refines;
  double shift;
  Cg cg;
} DirectSchur;

static void apply_factor(void *factor, System *system, const double *r, double *z) {
  (void)system;
  block_cholesky_solve(factor, r, z);
}

static const Preconditioner FACTOR = {.apply = apply_factor};

static DirectSchur *create(System *system, Factorization kind) {
  Backend *backend = system->backend;
  DirectSchur *self = backend_host(backend, 1, sizeof *self);
  if (!self) return NULL;
  self->complement = complement_create(system->scene, (BlockChoice){0}, real_storage(backend));
  self->factor = block_cholesky_create(system->scene, &self->complement.matrix, kind);
  self->refines = !(backend->variant & VARIANT_FP64);
  if (!self->refines) return self;
  self->shift = FIRST_SHIFT;
  self->cg = cg_create_with(system, system->size, &FACTOR, self->factor);
  Stopping *stopping = &self->cg.vectors.stopping;
  if (stopping->eta > REFINEMENT_ETA) stopping->eta = REFINEMENT_ETA;
  if (stopping->most_iterations > MOST_REFINEMENTS) stopping->most_iterations = MOST_REFINEMENTS;
  return self;
}

static void *create_dense(System *system) {
  double order = 0;
  for (int64_t i = 0; i < system->size; i++) order += system->scene->free_entries[i];
  backend_require(system->backend, order * order * (double)backend_real_bytes(system->backend));
  return create(system, FACTORIZATION_DENSE);
}

static void *create_sparse(System *system) { return create(system, FACTORIZATION_SPARSE); }

/* A shift that helped is kept. */
static bool factorize(DirectSchur *self, System *system) {
  double shift = self->shift;
  while (!block_cholesky_factor(self->factor, system->damping, shift)) {
    shift *= SHIFT_GROWTH;
    if (!self->refines || shift > MOST_SHIFT) return false;
    system->scene->report->breakdowns[BREAKDOWN_BLOCK] = 1;
  }
  self->shift = shift;
  return true;
}

static void solve(void *state, System *system) {
  DirectSchur *self = state;
  Backend *backend = system->backend;
  Report *report = system->scene->report;
  system_linearize(system, true);
  complement_form(&self->complement, system->scene);
  phase_enter(system->phases, PHASE_LINEAR_SOLVER, 0);
  if (!factorize(self, system)) {
    report->breakdowns[BREAKDOWN_FACTORIZATION] = 1;
    backend_clear(backend, system->step, system->size * sizeof(double));
  } else if (self->refines) {
    cg_solve(&self->cg, system, system->damping, system->sums.rhs, system->step);
  } else {
    block_cholesky_solve(self->factor, system->sums.rhs, system->step);
    report_exact_step(backend, system->size, &(ExactStep){system->sums.rhs, system->step, report});
  }
  system->kind->eliminate(system->jacobian, system->step);
}

const LinearSolver dense_schur_solver = {create_dense, solve};
const LinearSolver sparse_schur_solver = {create_sparse, solve};
