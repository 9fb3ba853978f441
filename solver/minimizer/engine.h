/* All that a solve keeps on one back end, in one precision. It must not be moved once open. */
#pragma once

#include "ranks/ranks.h"

typedef struct Engine {
  Backend backend;
  Scene scene;
  System system;
  const LinearSolver *method;
  void *method_state;
  Ranks *ranks; /* NULL for a single process */
  /* The damping of the step that will probably follow the next evaluation; 0 for no guess. */
  double likely_lambda;
} Engine;

/* Does the set-up, and resolves the preconditioner. Close the engine even if this fails. */
void engine_open(Engine *engine, sheaf_problem *problem, Settings *settings, Phases *phases);
void engine_close(Engine *engine);

/* Both wait for the back end, and return its report. */
Report engine_evaluate(Engine *engine);
/* Computes a step from the current parameters, and evaluates the candidate that it leads to. */
Report engine_try_step(Engine *engine, double lambda, bool moved);
