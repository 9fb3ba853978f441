/* The passes behind scene.h. */
#pragma once

#include "scene/scene.h"

typedef struct ScenePass {
  Layout layout;
  Blocks blocks;
  Linearization at;
  Parameters from, to;
  Move move; /* without a step, `from` is evaluated as it is */
  Loss loss;
  double mean_sensitivity;
  Report *report;
} ScenePass;

DECLARE_PASS(round_views, ScenePass);    /* by view */
DECLARE_PASS(set_view_steps, ScenePass); /* by view and entry */
DECLARE_PASS(step_views, ScenePass);     /* by view */
DECLARE_PASS(damp_points, ScenePass);    /* by team of points */
DECLARE_PASS(scale_points, ScenePass);   /* by point */
DECLARE_PASS(evaluate, ScenePass);       /* by slice */
/* The same with no loss, `point_step`, low parts or clamps. */
DECLARE_PASS(evaluate_plain, ScenePass);
