#include "linear/cg.h"

Cg cg_create_with(System *system, int64_t size, const Preconditioner *preconditioner, void *state) {
  Backend *backend = system->backend;
  Cg cg = {.vectors.stopping = stopping_create(system),
           .size = size,
           .preconditioner = preconditioner,
           .preconditioner_state = state};
  double **vectors[] = {&cg.vectors.r, &cg.vectors.z, &cg.vectors.w, &cg.vectors.p, &cg.vectors.q};
  backend_zero_vectors(backend, vectors, sizeof vectors / sizeof *vectors, size);
  return cg;
}

Cg cg_create(System *system, int64_t size) {
  Cg cg = cg_create_with(system, size, preconditioner_of(system->settings), NULL);
  cg.vectors.stopping.guesses = system->settings->forcing == FORCING_ADAPTIVE;
  if (!backend_failed(system->backend))
    cg.preconditioner_state = cg.preconditioner->structure(system);
  return cg;
}

void cg_prepare(Cg *cg, System *system) {
  const Preconditioner *preconditioner = cg->preconditioner;
  cg->vectors.stopping.eta = system->eta;
  phase_enter(system->phases, PHASE_PRECONDITIONER, 0);
  if (system->moved && preconditioner->values)
    preconditioner->values(cg->preconditioner_state, system);
  if (preconditioner->damping) preconditioner->damping(cg->preconditioner_state, system);
}

static void precondition(Cg *cg, System *system, int vectors_moved_after) {
  phase_detail(system->phases, PHASE_PRECONDITIONER, 0);
  cg->preconditioner->apply(cg->preconditioner_state, system, cg->vectors.r, cg->vectors.z);
  phase_detail(system->phases, PHASE_LINEAR_SOLVER,
               (double)(vectors_moved_after * cg->size) * sizeof(double));
}

static void iteration(void *self, System *system, int32_t number) {
  Cg *cg = self;
  Backend *backend = system->backend;
  CgVectors *vectors = &cg->vectors;
  precondition(cg, system, 16);
  system->product(system->product_owner, vectors->z, vectors->w);
  vectors->iteration = number;
  cg_measure(backend, cg->size, vectors);
  /* The iteration that stops still takes its step. */
  const int *skip = backend->skip;
  backend->skip = NULL;
  cg_update(backend, cg->size, vectors);
  backend->skip = skip;
}

void cg_solve(Cg *cg, System *system, const double *damping, const double *b, double *x) {
  const size_t bytes = cg->size * sizeof(double);
  cg->vectors.damping = damping;
  cg->vectors.x = x;
  backend_clear(system->backend, x, bytes);
  backend_copy(system->backend, cg->vectors.r, b, bytes);
  iterate(system, &cg->vectors.stopping, iteration, cg);
  if (!cg->vectors.stopping.guesses) return;
  precondition(cg, system, 4);
  cg_guess(system->backend, cg->size, &cg->vectors);
}
