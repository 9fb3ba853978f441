#include "minimizer/engine.h"

#include "backend/cuda/entry.h"
#include "backend/devices.h"
#include "minimizer/resolve.h"
#include "scene/traffic.h"

void engine_open(Engine *engine, sheaf_problem *problem, Settings *settings, Phases *phases) {
  Backend *backend = &engine->backend;
  const int variant = (settings->precision == PRECISION_FP64 ? VARIANT_FP64 : 0) +
                      (scene_is_narrow(problem, settings) ? 0 : VARIANT_GENERAL);
  sheaf_problem *own_part = ranks_problem(engine->ranks, problem);
  backend_open_for(backend, settings->backend == BACKEND_CUDA ? settings->device : NO_DEVICE,
                   variant, settings->num_threads, scene_least_bytes(&own_part->arrays, variant));
  phases_reset(phases, backend, settings->trace);
  if (backend_is_device(backend)) cuda_load_kernels(backend);
  scene_create(&engine->scene, backend, own_part, settings, resolve_preconditioner);
  system_create(&engine->system, &engine->scene, settings, phases);
  ranks_attach(engine->ranks, &engine->system);
  engine->method = linear_solver_of(settings);
  if (!backend_failed(backend)) engine->method_state = engine->method->create(&engine->system);
  backend_finish(backend);
}

void engine_close(Engine *engine) { backend_close(&engine->backend); }

/* A small problem's GPU would stand idle while the host judges an evaluation and launches the next
 * step. So that step begins before the verdict, and begins again if the verdict is another. Returns
 * the mark between the two. */
static int64_t start_early(Engine *engine, bool is_of_candidate) {
  System *system = &engine->system;
  phase_enter(system->phases, PHASE_REDUCE, 0);
  const int64_t evaluated = phases_last_mark(system->phases);
  system->lambda = system->early_lambda;
  if (is_of_candidate) scene_swap_parameters(&engine->scene);
  system->start_early(system);
  if (is_of_candidate) scene_swap_parameters(&engine->scene);
  phase_enter(system->phases, NO_PHASE, 0);
  return evaluated;
}

static Report awaited_report(Engine *engine, bool is_of_candidate) {
  System *system = &engine->system;
  const bool starts_early = system->start_early && engine->likely_lambda > 0;
  system->early_lambda = starts_early ? engine->likely_lambda : 0;
  engine->likely_lambda = 0;
  if (starts_early)
    backend_wait(&engine->backend, start_early(engine, is_of_candidate));
  else
    phases_await(system->phases);
  return ranks_report(engine->ranks,
                      backend_failed(&engine->backend) ? (Report){0} : *engine->scene.report);
}

/* The columns' scales come after the first evaluation. */
static double next_lambda(const Engine *engine) {
  return engine->system.is_scaled ? 0 : engine->likely_lambda;
}

Report engine_evaluate(Engine *engine) {
  phase_enter(engine->system.phases, PHASE_EVALUATE,
              evaluation_bytes(&engine->scene, false, next_lambda(engine) > 0));
  scene_evaluate(&engine->scene, next_lambda(engine));
  return awaited_report(engine, false);
}

Report engine_try_step(Engine *engine, double lambda, bool moved) {
  System *system = &engine->system;
  if (backend_failed(&engine->backend)) return (Report){0};
  *engine->scene.report = (Report){0};
  system->lambda = lambda;
  system->moved = moved;
  engine->method->solve(engine->method_state, system);
  phase_enter(system->phases, PHASE_EVALUATE,
              evaluation_bytes(&engine->scene, true, next_lambda(engine) > 0));
  scene_try(&engine->scene, &(Move){system->step, system->damping, system->point_step, lambda,
                                    system->settings->point_iterations, next_lambda(engine)});
  return awaited_report(engine, true);
}
