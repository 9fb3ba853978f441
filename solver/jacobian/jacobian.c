#include "jacobian/jacobian.h"

#include "scene/traffic.h"

void refresh_records(Scene *scene, Phases *phases, double lambda, bool moved) {
  const Phase outer = phases->current;
  if (moved) scene_round_views(scene);
  if (!scene_is_damped(scene, lambda))
    phase_detail(phases, PHASE_DAMP_POINTS, damping_bytes(scene));
  scene_damp_points(scene, lambda);
  phase_detail(phases, outer, 0);
}
