#include "minimizer/solver.h"

#include "backend/cuda/entry.h"
#include "minimizer/resolve.h"
#include "support/error.h"

#include <stdlib.h>

const char *sheaf_termination_name(sheaf_termination termination) {
  static const char *const NAMES[] = {"converged",  "target_reached", "iteration_limit",
                                      "time_limit", "interrupted",    "failed"};
  return (size_t)termination < sizeof NAMES / sizeof *NAMES ? NAMES[termination] : NULL;
}

static void note_memory(sheaf_solver *solver) {
  const Backend *backend = &solver->engine.backend;
  if (backend_is_device(backend) && backend->peak_bytes > solver->summary.peak_device_bytes)
    solver->summary.peak_device_bytes = backend->peak_bytes;
}

static sheaf_status set_up(sheaf_solver *solver, sheaf_error *error) {
  Settings *settings = &solver->options.settings;
  TRY(sheaf_options_check(&solver->options, error));
  TRY(resolve_options(&solver->options, solver->problem, error));
  engine_open(&solver->engine, solver->problem, settings, &solver->phases);
  options_describe(&solver->options);
  solver->revision = solver->problem->revision;
  solver->is_in_step = true;
  note_memory(solver);
  return backend_status(&solver->engine.backend, error);
}

sheaf_status sheaf_solver_create(sheaf_problem *problem, const sheaf_options *options,
                                 sheaf_solver **solver, sheaf_error *error) {
  return solver_create(problem, options, NULL, solver, error);
}

sheaf_status solver_create(sheaf_problem *problem, const sheaf_options *options, Ranks *ranks,
                           sheaf_solver **solver, sheaf_error *error) {
  const double began = host_seconds();
  if (!solver) return fail(error, SHEAF_BAD_INPUT, "there is no place for the solver");
  *solver = NULL;
  if (!problem) return fail(error, SHEAF_BAD_INPUT, "a solver needs a problem");
  sheaf_solver *made = calloc(1, sizeof *made);
  if (!made) {
    ranks_free(ranks);
    return fail_host_memory(error, sizeof *made, "a solver");
  }
  made->engine.ranks = ranks;
  made->problem = problem;
  if (options)
    made->options = *options;
  else
    options_reset(&made->options);
  made->summary.options = &made->options;
  made->summary.reason = "It has not been run.";
  range_push("setup");
  const sheaf_status status = set_up(made, error);
  range_pop();
  made->summary.setup_seconds = host_seconds() - began;
  if (status == SHEAF_OK)
    *solver = made;
  else
    sheaf_solver_free(made);
  return status;
}

void sheaf_solver_set_callback(sheaf_solver *solver, sheaf_callback callback, void *user) {
  if (!solver) return;
  solver->callback = callback;
  solver->user = user;
}

void solver_promote(sheaf_solver *solver, bool has_moved) {
  Engine *engine = &solver->engine;
  if (has_moved) scene_export(&engine->scene);
  phases_settle(&solver->phases);
  if (backend_failed(&engine->backend)) return;
  note_memory(solver);
  engine_close(engine);
  solver->options.settings.precision = PRECISION_FP64;
  options_describe(&solver->options);
  const Phases so_far = solver->phases;
  engine_open(engine, solver->problem, &solver->options.settings, &solver->phases);
  solver->phases = so_far;
}

sheaf_status sheaf_solver_solve(sheaf_solver *solver, sheaf_error *error) {
  if (!solver) return fail(error, SHEAF_BAD_INPUT, "there is no solver");
  const double began = host_seconds();
  Engine *engine = &solver->engine;
  sheaf_summary *summary = &solver->summary;
  *summary = (sheaf_summary){.termination = SHEAF_FAILED,
                             .reason = "The back end failed.",
                             .options = &solver->options,
                             .setup_seconds = summary->setup_seconds,
                             .peak_device_bytes = summary->peak_device_bytes};
  TRY(backend_status(&engine->backend, error));
  backend_activate(&engine->backend);
  range_push("solve");
  phases_reset(&solver->phases, &engine->backend, solver->options.settings.trace);
  /* Exporting rounds the views, so a later solve starts from the problem's own values. */
  if (!solver->is_in_step || solver->revision != solver->problem->revision) {
    phase_enter(&solver->phases, PHASE_TRANSFER, 0);
    scene_import(&engine->scene);
  }
  solver->is_in_step = false;
  const sheaf_status status = minimize(solver, began, error);
  phases_settle(&solver->phases);
  range_pop();
  note_memory(solver);
  ranks_finish(engine->ranks, summary);
  summary->iterations = solver->iterations;
  summary->phases = solver->phases.totals;
  summary->phase_count = solver->phases.trace ? PHASE_COUNT : PHASE_TRANSFER + 1;
  summary->spans = solver->phases.spans;
  summary->span_count = solver->phases.span_count;
  summary->solve_seconds = host_seconds() - began;
  if (!backend_failed(&engine->backend)) return status;
  summary->termination = SHEAF_FAILED;
  summary->reason = "The back end failed.";
  return backend_status(&engine->backend, error);
}

const sheaf_summary *sheaf_solver_summary(const sheaf_solver *solver) {
  return solver ? &solver->summary : NULL;
}

void sheaf_solver_free(sheaf_solver *solver) {
  if (!solver) return;
  ranks_free(solver->engine.ranks);
  engine_close(&solver->engine);
  free(solver->phases.spans);
  free(solver->iterations);
  free(solver);
}
