#include "linear/fused_cg.h"

#include "options/options.h"

#include <sys/param.h>

/* Past this, launches cost little and separate kernels fill the GPU better. */
enum { MOST_FUSED_OBSERVATIONS = 1 << 23 };

bool can_fuse(const Cg *cg, const System *system) {
  const Scene *scene = system->scene;
  return backend_is_device(system->backend) && !system->settings->trace &&
         system->product == recompute_jacobian.schur_product && cg->preconditioner->factors &&
         !scene->blocks.maps && scene->layout.observations <= MOST_FUSED_OBSERVATIONS;
}

/* Stands for system_linearize and cg_prepare, in fewer launches. Of the system's sums it fills only
 * `rhs`. */
static void start_fused(System *system, BlockFactors factors) {
  const Recompute *jacobian = system->jacobian;
  const Blocks *blocks = &system->scene->blocks;
  FusedStart start = {jacobian->sums, system_diagonal(system), factors};
  start.sums.size = block_sum_size(blocks->width);
  system_refresh(system);
  recompute_sum_runs(jacobian, true);
  if (blocks->shared_views) add_up_views(system->backend, &start.sums);
  phase_enter(system->phases, PHASE_PRECONDITIONER, 0);
  fused_start(system->backend, blocks->count, &start);
}

void solve_fused(Cg *cg, System *system) {
  const Scene *scene = system->scene;
  FusedCg fused = {recompute_pass(system->jacobian), scene->blocks, cg->vectors, system->sums.rhs,
                   *cg->preconditioner->factors(cg->preconditioner_state)};
  fused.vectors.stopping.eta = system->eta;
  fused.vectors.damping = system->damping;
  fused.vectors.x = system->step;
  if (system->settings->preconditioner == preconditioner_named("schur_jacobi")) {
    start_fused(system, fused.factors);
  } else {
    system_linearize(system, true);
    cg_prepare(cg, system);
  }
  phase_enter(system->phases, PHASE_LINEAR_SOLVER, 0);
  const Layout *layout = &scene->layout;
  fused_cg(system->backend, MAX(MAX(layout->slices, layout->runs), layout->views), &fused);
}
