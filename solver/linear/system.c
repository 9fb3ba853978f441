#include "linear/system.h"

#include "linear/system_kernels.h"
#include "options/options.h"

void system_create(System *system, Scene *scene, const Settings *settings, Phases *phases) {
  Backend *backend = scene->backend;
  const Blocks *blocks = &scene->blocks;
  *system = (System){.backend = backend,
                     .scene = scene,
                     .settings = settings,
                     .phases = phases,
                     .kind = jacobian_kind_of(settings),
                     .eta = settings->eta,
                     .size = blocks->count * blocks->width};
  /* Block Jacobi and all that builds on it give the same steps under any column scaling. */
  system->is_scaled = settings->preset == PRESET_CERES || settings->linear_solver == SOLVER_CGNR ||
                      settings->preconditioner == preconditioner_named("identity");
  scene->at.clamps_damping = settings->preset == PRESET_CERES;
  if (system->is_scaled)
    scene->at.point_scale = backend_allocate(backend, scene->layout.all_points, sizeof(double[3]));
  system->sums.blocks =
      backend_allocate(backend, blocks->count, triangle_size(blocks->width) * sizeof(double));
  double **vectors[] = {&system->sums.rhs, &system->sums.diagonal, &system->sums.gradient,
                        &system->damping, &system->step};
  backend_zero_vectors(backend, vectors, sizeof vectors / sizeof *vectors, system->size);
  if (backend_failed(backend)) return;
  system->jacobian = system->kind->create(scene, settings, phases);
  system->product = system->kind->schur_product;
  system->product_owner = system->jacobian;
}

Diagonal system_diagonal(const System *system) {
  const Scene *scene = system->scene;
  return (Diagonal){system->sums,   scene->blocks.scale,      system->damping,
                    system->lambda, scene->at.clamps_damping, scene->report};
}

void system_scale_columns(System *system) {
  if (!system->is_scaled) return;
  Scene *scene = system->scene;
  phase_enter(system->phases, PHASE_REDUCE, 0);
  backend_upload(system->backend, scene->blocks.scale, scene->free_entries,
                 system->size * sizeof(double));
  scene_scale_points(scene);
  system->kind->refresh(system->jacobian, 1, true);
  system->kind->sum_blocks(system->jacobian, false, (BlockSums){.diagonal = system->sums.diagonal});
  const Diagonal diagonal = system_diagonal(system);
  scale_blocks(system->backend, system->size, &diagonal);
  /* A Jacobian stored in bf16 has replaced the points' normal equations by its own. */
  if (system->settings->precision == PRECISION_BF16) scene_evaluate(scene, 0);
}

void system_refresh(System *system) {
  phase_enter(system->phases, PHASE_REDUCE, 0);
  system->kind->refresh(system->jacobian, system->lambda, system->moved);
}

void system_linearize(System *system, bool eliminated) {
  system_refresh(system);
  BlockSums sums = system->sums;
  if (!system->moved) sums.diagonal = NULL;
  system->kind->sum_blocks(system->jacobian, eliminated, sums);
  const Diagonal diagonal = system_diagonal(system);
  damp_blocks(system->backend, system->size, &diagonal);
}
