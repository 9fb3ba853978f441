#include "linear/fused_cg.h"

#include "options/options.h"

#include <sys/param.h>

/* Past this, launches cost little and separate kernels fill the GPU better. */
enum { MOST_FUSED_OBSERVATIONS = 1 << 23 };
/* Past this, an early start that is in vain takes longer than the host would have. */
enum { MOST_EARLY_OBSERVATIONS = 1 << 19 };

bool can_fuse(const Cg *cg, const System *system) {
  const Scene *scene = system->scene;
  return backend_is_device(system->backend) && !system->settings->trace &&
         system->product == recompute_jacobian.schur_product && cg->preconditioner->factors &&
         !scene->blocks.maps && scene->layout.observations <= MOST_FUSED_OBSERVATIONS;
}

static bool has_fused_start(const System *system) {
  return system->settings->preconditioner == preconditioner_named("schur_jacobi");
}

static ViewSums block_sums_of(const System *system) {
  ViewSums sums = ((const Recompute *)system->jacobian)->sums;
  sums.size = block_sum_size(sums.blocks.width);
  return sums;
}

/* It leaves the report alone, which the host may be reading. */
static void sum_view_blocks(System *system) {
  system->moved = true; /* the views' records may be those of a rejected candidate */
  system_refresh(system);
  recompute_sum_runs(system->jacobian, true);
  const ViewSums sums = block_sums_of(system);
  if (sums.blocks.shared_views) add_up_views(system->backend, &sums);
}

void offer_early_start(System *system) {
  if (has_fused_start(system) && system->scene->layout.observations <= MOST_EARLY_OBSERVATIONS)
    system->start_early = sum_view_blocks;
}

/* Stands for system_linearize and cg_prepare, in fewer launches. Of the system's sums it fills only
 * `rhs`. */
static void start_fused(System *system, BlockFactors factors) {
  if (system->early_lambda != system->lambda) sum_view_blocks(system);
  phase_enter(system->phases, PHASE_PRECONDITIONER, 0);
  fused_start(system->backend, system->scene->blocks.count,
              &(FusedStart){block_sums_of(system), system_diagonal(system), factors});
}

void solve_fused(Cg *cg, System *system) {
  const Scene *scene = system->scene;
  FusedCg fused = {recompute_pass(system->jacobian), scene->blocks, cg->vectors, system->sums.rhs,
                   *cg->preconditioner->factors(cg->preconditioner_state)};
  fused.vectors.stopping.eta = system->eta;
  fused.vectors.damping = system->damping;
  fused.vectors.x = system->step;
  if (has_fused_start(system)) {
    start_fused(system, fused.factors);
  } else {
    system_linearize(system, true);
    cg_prepare(cg, system);
  }
  phase_enter(system->phases, PHASE_LINEAR_SOLVER, 0);
  const Layout *layout = &scene->layout;
  fused_cg(system->backend, MAX(MAX(layout->slices, layout->runs), layout->views), &fused);
}
