/* CG on the reduced camera system. */
#include "linear/explicit_schur.h"
#include "linear/fused_cg.h"

static void *create(System *system) {
  if (system->settings->explicit_schur_complement) explicit_schur_create(system);
  Cg *cg = backend_host(system->backend, 1, sizeof *cg);
  if (cg) *cg = cg_create(system, system->size);
  if (!backend_failed(system->backend) && can_fuse(cg, system)) offer_early_start(system);
  return cg;
}

static void solve(void *self, System *system) {
  Cg *cg = self;
  if (can_fuse(cg, system)) {
    solve_fused(cg, system);
    return;
  }
  system_linearize(system, true);
  if (system->settings->explicit_schur_complement) explicit_schur_form(system);
  cg_prepare(cg, system);
  phase_enter(system->phases, PHASE_LINEAR_SOLVER, 0);
  cg_solve(cg, system, system->damping, system->sums.rhs, system->step);
  system->kind->eliminate(system->jacobian, system->step);
}

const LinearSolver iterative_schur_solver = {create, solve};
