#include "jacobian/normal_product.h"
#include "scene/traffic.h"

void recompute_normal_product(void *state, NormalProduct product) {
  const Recompute *self = state;
  Scene *scene = self->scene;
  const Phase outer = self->phases->current;
  const RecomputePass pass = recompute_pass(self);
  scene_set_view_steps(scene, product.x);
  phase_detail(self->phases, PHASE_POINT_PASS,
               view_pass_bytes(scene) + (double)scene->layout.points * sizeof(double[3][3]));
  normal_point_pass(scene->backend, scene->layout.slices,
                    &(NormalPass){scene->layout, scene->at, product});
  phase_detail(self->phases, PHASE_VIEW_PASS, view_pass_bytes(scene));
  view_pass(scene->backend, scene->layout.runs, &pass);
  phase_detail(self->phases, outer, 0);
  collect_vector(scene->backend, self->sums, product.y);
}
