#include "linear/iteration.h"

Stopping stopping_create(const System *system) {
  return (Stopping){.progress = backend_zeros(system->backend, 1, sizeof(Progress)),
                    .report = system->scene->report,
                    .eta = system->settings->eta,
                    .most_iterations = system->settings->max_linear_solver_iterations};
}

void iterate(System *system, const Stopping *stopping,
             void (*iteration)(void *self, System *system, int32_t number), void *self) {
  Backend *backend = system->backend;
  const int lead = backend_is_device(backend) && !system->settings->trace;
  volatile const int32_t *stopped_at = &stopping->report->linear_iterations;
  backend_clear(backend, stopping->progress, sizeof(Progress));
  backend->skip = &stopping->progress->stopped;
  for (int32_t number = 1; number <= stopping->most_iterations; number++) {
    iteration(self, system, number);
    const int64_t fence = backend_fence(backend);
    if (number <= lead) continue;
    backend_await(backend, fence - lead);
    /* News of a later iteration is ignored, so that the same kernels are queued on every run. */
    if (backend_failed(backend) || (*stopped_at && *stopped_at <= number - lead)) break;
  }
  backend->skip = NULL;
}
