#include "scene/scene_passes.h"

static ScenePass pass_of(const Scene *scene, const Move *move) {
  return (ScenePass){.layout = scene->layout,
                     .blocks = scene->blocks,
                     .at = scene->at,
                     .from = scene->current,
                     .to = move->step ? scene->candidate : scene->current,
                     .move = *move,
                     .loss = scene->loss,
                     .mean_sensitivity = scene->mean_sensitivity,
                     .report = scene->report};
}

static void evaluate_as(Scene *scene, const ScenePass *pass) {
  scene->next_lambda = pass->move.next_lambda;
  if (pass->loss.kind == LOSS_TRIVIAL && !pass->move.point_step && !pass->at.point_lows &&
      !pass->at.clamps_damping)
    evaluate_plain(scene->backend, scene->layout.slices, pass);
  else
    evaluate(scene->backend, scene->layout.slices, pass);
}

void scene_evaluate(Scene *scene, double next_lambda) {
  const ScenePass pass = pass_of(scene, &(Move){.next_lambda = next_lambda});
  evaluate_as(scene, &pass);
}

void scene_try(Scene *scene, const Move *move) {
  const ScenePass pass = pass_of(scene, move);
  step_views(scene->backend, scene->layout.views, &pass);
  evaluate_as(scene, &pass);
}

void scene_swap_parameters(Scene *scene) {
  const Parameters old = scene->current;
  scene->current = scene->candidate;
  scene->candidate = old;
}

void scene_round_views(Scene *scene) {
  const ScenePass pass = pass_of(scene, &(Move){0});
  round_views(scene->backend, scene->layout.views, &pass);
}

void scene_set_view_steps(Scene *scene, const double *x) {
  const ScenePass pass = pass_of(scene, &(Move){.step = x});
  set_view_steps(scene->backend, scene->layout.views * scene->blocks.width, &pass);
}

bool scene_is_damped(const Scene *scene, double lambda) {
  return lambda > 0 && lambda == scene->next_lambda;
}

void scene_damp_points(Scene *scene, double lambda) {
  const bool is_done = scene_is_damped(scene, lambda);
  scene->next_lambda = 0;
  if (is_done) return;
  const ScenePass pass = pass_of(scene, &(Move){.lambda = lambda});
  const Layout *layout = &scene->layout;
  damp_points(scene->backend, (layout->points + layout->lanes - 1) / layout->lanes, &pass);
}

void scene_scale_points(Scene *scene) {
  const ScenePass pass = pass_of(scene, &(Move){0});
  scale_points(scene->backend, scene->layout.points, &pass);
}

void scene_split_positions(Scene *scene, bool split) {
  Backend *backend = scene->backend;
  if (split && !scene->view_lows) {
    const size_t record = LOW_RECORD * backend_real_bytes(backend);
    scene->view_lows = backend_zeros(backend, scene->layout.views, record);
    scene->point_lows = backend_allocate(backend, scene->layout.points, record);
  }
  scene->at.view_lows = split ? scene->view_lows : NULL;
  scene->at.point_lows = split ? scene->point_lows : NULL;
}
