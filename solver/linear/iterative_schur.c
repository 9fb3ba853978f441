/* CG on the reduced camera system. */
#include "linear/explicit_schur.h"
#include "linear/fused_cg.h"

/* Past this, launches cost little and separate kernels fill the GPU better. */
enum { MOST_FUSED_OBSERVATIONS = 1 << 23 };

static void *create(System *system) {
  if (system->settings->explicit_schur_complement) explicit_schur_create(system);
  Cg *cg = backend_host(system->backend, 1, sizeof *cg);
  if (cg) *cg = cg_create(system, system->size);
  return cg;
}

static bool can_fuse(const Cg *cg, const System *system) {
  const Scene *scene = system->scene;
  return backend_is_device(system->backend) && !system->settings->trace &&
         system->product == recompute_jacobian.schur_product && cg->preconditioner->factors &&
         !scene->blocks.maps && scene->layout.observations <= MOST_FUSED_OBSERVATIONS;
}

static void solve_fused(const Cg *cg, System *system) {
  const Scene *scene = system->scene;
  FusedCg fused = {recompute_pass(system->jacobian), scene->blocks, cg->vectors, system->sums.rhs,
                   *cg->preconditioner->factors(cg->preconditioner_state)};
  fused.vectors.damping = system->damping;
  fused.vectors.x = system->step;
  const Layout *layout = &scene->layout;
  fused_cg(system->backend, layout->slices > layout->runs ? layout->slices : layout->runs, &fused);
}

static void solve(void *self, System *system) {
  Cg *cg = self;
  system_linearize(system, true);
  if (system->settings->explicit_schur_complement) explicit_schur_form(system);
  cg_prepare(cg, system);
  phase_enter(system->phases, PHASE_LINEAR_SOLVER, 0);
  if (can_fuse(cg, system)) {
    solve_fused(cg, system);
    return;
  }
  cg_solve(cg, system, system->damping, system->sums.rhs, system->step);
  system->kind->eliminate(system->jacobian, system->step);
}

const LinearSolver iterative_schur_solver = {create, solve};
