/* The minimizer. Its tests and their order are those of Ceres Solver. */
#include "backend/cuda/entry.h"
#include "formats/extras.h"
#include "minimizer/forcing.h"
#include "minimizer/solver.h"
#include "minimizer/trust_region.h"
#include "model/residuals.h"
#include "support/error.h"
#include "support/growth.h"

#include <math.h>
#include <stdio.h>

static const double LEAST_RATIO = 1e-3;
static const double LEAST_RADIUS = 1e-32;
static const double SMALL_DECREASE = 1e-2; /* of the cost */
static const double MOST_PROMISE = 100;    /* times function_tolerance */
enum { MOST_INVALID_STEPS = 5 };

/* A float position is good to 2^-24 of its distance from the origin, and a split one to 2^-48. */
static const double REACH_OF_FLOATS = 0x1p15;
static const double REACH_OF_SPLIT_FLOATS = 0x1p39;

typedef struct Minimizer {
  sheaf_solver *solver;
  Engine *engine;
  const Settings *settings;
  sheaf_summary *summary;
  TrustRegion region;
  double began, cost;
  double mean_sensitivity; /* of the points at the start */
  bool has_moved;          /* since the last import */
  bool is_fresh;           /* no step has been computed at these parameters */
  bool is_stale;           /* the engine's evaluation is not of these parameters */
  bool is_over;
  int invalid_steps;
} Minimizer;

static void stop(Minimizer *self, sheaf_termination termination, const char *reason) {
  if (self->is_over) return;
  self->is_over = true;
  self->summary->termination = termination;
  self->summary->reason = reason;
}

static bool is_rounded(const Minimizer *self) {
  return self->settings->precision != PRECISION_FP64;
}

static Report evaluate_current(const Minimizer *self) {
  self->engine->likely_lambda = 1 / self->region.radius;
  return engine_evaluate(self->engine);
}

static void promote(Minimizer *self, sheaf_iteration *iteration) {
  solver_promote(self->solver, self->has_moved);
  self->has_moved = self->is_stale = false;
  self->is_fresh = true;
  self->region.ceiling = trust_region_start(self->settings).ceiling;
  iteration->breakdown = "beyond the range of fp32; going on in fp64";
  evaluate_current(self);
  if (!backend_failed(&self->engine->backend)) system_scale_columns(&self->engine->system);
}

/* Makes sure that rounded positions can resolve the smallest depth. */
static void follow_reach(Minimizer *self, double reach, sheaf_iteration *iteration) {
  Scene *scene = &self->engine->scene;
  if (reach > REACH_OF_SPLIT_FLOATS) {
    promote(self, iteration);
  } else if (reach > REACH_OF_FLOATS && !scene->at.point_lows) {
    scene_split_positions(scene, true);
    self->is_stale = true;
  }
}

static void finish_iteration(Minimizer *self, sheaf_iteration iteration) {
  sheaf_solver *solver = self->solver;
  sheaf_summary *summary = self->summary;
  const Settings *settings = self->settings;
  Backend *backend = &self->engine->backend;
  const size_t count = summary->iteration_count;
  sheaf_iteration *all = with_room(solver->iterations, &solver->iteration_room, count, sizeof *all);
  if (all) solver->iterations = all;
  if (!all)
    backend_fail(backend, SHEAF_OUT_OF_MEMORY, "out of host memory for %zu iterations", count);
  if (!all || backend_failed(backend)) {
    self->is_over = true;
    return;
  }
  iteration.iteration = (int32_t)count;
  iteration.cost = summary->final_cost = self->cost;
  iteration.radius = self->region.radius;
  iteration.seconds = host_seconds() - self->began;
  iteration.iteration_seconds = iteration.seconds - (count ? all[count - 1].seconds : 0);
  all[summary->iteration_count++] = iteration;
  summary->linear_iterations += iteration.linear_iterations;

  const bool goes_on = !solver->callback || solver->callback(&all[count], solver->user);
  if (solver->callback) backend_activate(backend);
  if (settings->target_cost > 0 && self->cost <= settings->target_cost) {
    self->is_over = false;
    stop(self, SHEAF_TARGET_REACHED, "The cost reached target_cost.");
  }
  if (self->cost == 0) stop(self, SHEAF_CONVERGED, "The cost is zero.");
  if (ranks_any(self->engine->ranks, !goes_on))
    stop(self, SHEAF_INTERRUPTED, "It was asked to stop.");
  if (iteration.iteration >= settings->num_iterations)
    stop(self, SHEAF_ITERATION_LIMIT, "It took num_iterations steps.");
  if (ranks_any(self->engine->ranks, iteration.seconds >= settings->max_solver_time))
    stop(self, SHEAF_TIME_LIMIT, "It ran for max_solver_time.");
  if (self->region.radius < LEAST_RADIUS) stop(self, SHEAF_CONVERGED, "The trust region vanished.");
}

static const char *breakdown_in(const Report *report) {
  if (report->breakdowns[BREAKDOWN_FACTORIZATION]) return "a factorisation failed; damping more";
  if (report->breakdowns[BREAKDOWN_INDEFINITE]) return "an indefinite system; damping more";
  if (report->breakdowns[BREAKDOWN_BLOCK]) return "a singular block of the preconditioner; shifted";
  return NULL;
}

/* A step that overshoots may come back to its first cost by chance, and the model then promises far
 * more than the tolerance. Ceres stops there all the same. A change of exactly 0 is no chance, and
 * ends a solve whose tolerance is 0. */
static bool has_cost_settled(const Minimizer *self, double change, double model) {
  const double allowed = self->settings->function_tolerance * self->cost;
  return fabs(change) <= allowed &&
         (change == 0 || model <= MOST_PROMISE * allowed || self->settings->preset == PRESET_CERES);
}

static void test_tolerances(Minimizer *self, const Report *report, const sheaf_iteration *step,
                            double model) {
  const Settings *settings = self->settings;
  const double size = sqrt(report->views.parameter_square + report->points.parameter_square);
  if (step->step_norm <= settings->parameter_tolerance * (size + settings->parameter_tolerance))
    stop(self, SHEAF_CONVERGED, "The step was shorter than parameter_tolerance.");
  if (has_cost_settled(self, step->cost_change, model))
    stop(self, SHEAF_CONVERGED, "The cost changed by less than function_tolerance.");
}

/* Rounding in the points near a camera matters once little is left to gain. Before that, steps are
 * so long that such a point, held back, might end up behind its camera. */
static void guard_near_points(const Minimizer *self, const sheaf_iteration *step) {
  if (step->breakdown || (step->accepted && step->cost_change < SMALL_DECREASE * self->cost))
    self->engine->scene.mean_sensitivity = self->mean_sensitivity;
}

static void accept(Minimizer *self, const Report *report, sheaf_iteration *step) {
  scene_swap_parameters(&self->engine->scene);
  self->cost = report->cost;
  self->has_moved = self->is_fresh = step->accepted = true;
  self->is_stale = false;
  trust_region_accept(&self->region, step->ratio);
  if (!self->is_over) follow_reach(self, report->reach, step);
}

static void reject_invalid(Minimizer *self, sheaf_iteration *step) {
  if (!step->breakdown) step->breakdown = "a step that the model does not favour; damping more";
  trust_region_reject(&self->region);
  if (++self->invalid_steps < MOST_INVALID_STEPS) return;
  if (is_rounded(self)) {
    self->invalid_steps = 0;
    promote(self, step);
  } else {
    stop(self, SHEAF_FAILED, "The linear solver gave no usable step five times in a row.");
  }
}

static void judge(Minimizer *self, const Report *report, sheaf_iteration *step) {
  const double model = report->decrease + report->views.decrease + report->points.decrease;
  if (is_rounded(self) && !isfinite(report->views.gradient + report->points.gradient)) {
    promote(self, step);
    return;
  }
  step->gradient_norm = fmax(report->views.gradient, report->points.gradient);
  if (isfinite(report->views.gradient) &&
      step->gradient_norm <= self->settings->gradient_tolerance) {
    stop(self, SHEAF_CONVERGED, "The gradient was below gradient_tolerance.");
    return;
  }
  if (!(model > 0) || !isfinite(model) || report->breakdowns[BREAKDOWN_FACTORIZATION]) {
    reject_invalid(self, step);
    return;
  }
  self->invalid_steps = 0;
  step->step_norm = sqrt(report->views.step_square + report->points.step_square);
  if (!isfinite(report->cost)) {
    trust_region_reject(&self->region);
    return;
  }
  step->cost_change = self->cost - report->cost;
  step->ratio = step->cost_change / model;

  /* A step that a breakdown cut short is no sign of convergence. Ceres drops its last step. */
  const bool as_ceres = self->settings->preset == PRESET_CERES;
  const bool was_cut_short =
      report->breakdowns[BREAKDOWN_INDEFINITE] && !(as_ceres && !is_rounded(self));
  if (!was_cut_short || self->region.radius < 1) test_tolerances(self, report, step, model);
  if (self->is_over && as_ceres) return;
  if (was_cut_short) trust_region_retreat(&self->region);
  if (step->ratio > LEAST_RATIO)
    accept(self, report, step);
  else
    trust_region_reject(&self->region);
}

static void take_step(Minimizer *self) {
  char name[32];
  Phases *phases = &self->solver->phases;
  phase_enter(phases, NO_PHASE, 0);
  snprintf(name, sizeof name, "iteration %d", ++phases->iteration);
  range_pop();
  range_push(name);
  if (self->is_stale) evaluate_current(self);
  const sheaf_iteration *last = &self->solver->iterations[self->summary->iteration_count - 1];
  self->engine->system.iterations_before = last->linear_iterations;
  self->engine->system.eta = forcing_tolerance(self->settings, last->linear_iterations);
  self->engine->likely_lambda = 1 / trust_region_after_success(self->region);
  const Report report = engine_try_step(self->engine, 1 / self->region.radius, self->is_fresh);
  self->is_fresh = false;
  self->is_stale = true;
  sheaf_iteration step = {.linear_iterations = report.linear_iterations,
                          .breakdown = breakdown_in(&report)};
  if (!backend_failed(&self->engine->backend)) judge(self, &report, &step);
  guard_near_points(self, &step);
  if (!isfinite(step.gradient_norm)) step.gradient_norm = 0;
  self->summary->accepted_steps += step.accepted;
  self->summary->rejected_steps += !step.accepted;
  finish_iteration(self, step);
}

static sheaf_status refuse_start(const sheaf_problem *problem, sheaf_error *error) {
  for (int64_t i = 0; i < problem->arrays.observation_count; i++) {
    double residual[2];
    observation_residual(&problem->arrays, i, residual);
    if (isfinite(residual[0] * residual[0] + residual[1] * residual[1])) continue;
    char name[128];
    name_observation(problem, i, name, sizeof name);
    return fail(error, SHEAF_BAD_INPUT,
                "the initial cost is not finite: %s has a depth of zero, or a residual too large "
                "to square",
                name);
  }
  return fail(error, SHEAF_BAD_INPUT,
              "the initial cost is not finite: the squared residuals overflow, or a point lies "
              "within rounding of a camera's plane");
}

static bool start(Minimizer *self) {
  Scene *scene = &self->engine->scene;
  scene_split_positions(scene, false);
  scene->mean_sensitivity = 0;
  const Report report = evaluate_current(self);
  if (!isfinite(report.cost)) return false;
  if (report.sensitivity_sum > 0)
    self->mean_sensitivity = report.sensitivity_sum / report.sensed_points;
  self->cost = self->summary->initial_cost = report.cost;
  sheaf_iteration first = {.accepted = true};
  follow_reach(self, report.reach, &first);
  if (self->is_stale) evaluate_current(self);
  self->is_stale = false;
  if (!first.breakdown && !backend_failed(&self->engine->backend))
    system_scale_columns(&self->engine->system);
  finish_iteration(self, first);
  return true;
}

sheaf_status minimize(sheaf_solver *solver, double began, sheaf_error *error) {
  Minimizer self = {.solver = solver,
                    .engine = &solver->engine,
                    .settings = &solver->options.settings,
                    .summary = &solver->summary,
                    .region = trust_region_start(&solver->options.settings),
                    .began = began,
                    .is_fresh = true};
  range_push("iteration 0");
  const bool has_started = start(&self);
  while (has_started && !self.is_over) take_step(&self);
  phase_enter(&solver->phases, NO_PHASE, 0);
  range_pop();
  if (!has_started) {
    self.summary->reason = "The initial cost is not finite.";
    return refuse_start(solver->problem, error);
  }
  if (self.has_moved) {
    phase_enter(&solver->phases, PHASE_TRANSFER,
                (double)solver->problem->arrays.point_count * sizeof(double[3]));
    scene_export(&self.engine->scene);
  }
  if (self.summary->termination != SHEAF_FAILED) return SHEAF_OK;
  return fail(error, SHEAF_SOLVE_FAILED, "%s", self.summary->reason);
}
