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

static Report awaited_report(Engine *engine) {
  phases_await(engine->system.phases);
  return ranks_report(engine->ranks,
                      backend_failed(&engine->backend) ? (Report){0} : *engine->scene.report);
}

Report engine_evaluate(Engine *engine) {
  phase_enter(engine->system.phases, PHASE_EVALUATE, evaluation_bytes(&engine->scene, false));
  scene_evaluate(&engine->scene);
  return awaited_report(engine);
}

Report engine_try_step(Engine *engine, double lambda, bool moved) {
  System *system = &engine->system;
  if (backend_failed(&engine->backend)) return (Report){0};
  *engine->scene.report = (Report){0};
  system->lambda = lambda;
  system->moved = moved;
  engine->method->solve(engine->method_state, system);
  phase_enter(system->phases, PHASE_EVALUATE, evaluation_bytes(&engine->scene, true));
  scene_try(&engine->scene, &(Move){system->step, system->damping, system->point_step, lambda,
                                    system->settings->point_iterations});
  return awaited_report(engine);
}
