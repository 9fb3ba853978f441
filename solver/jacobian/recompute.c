#include "jacobian/recompute.h"

#include "jacobian/normal_product.h"
#include "scene/traffic.h"

RecomputePass recompute_pass(const Recompute *self) {
  return (RecomputePass){self->scene->layout, self->scene->at, self->sums.partials, true};
}

static void *create(Scene *scene, const Settings *settings, Phases *phases) {
  (void)settings;
  Recompute *self = backend_host(scene->backend, 1, sizeof *self);
  if (self) *self = (Recompute){scene, phases, view_sums_create(scene)};
  return self;
}

static void refresh(void *state, double lambda, bool moved) {
  const Recompute *self = state;
  refresh_records(self->scene, self->phases, lambda, moved);
}

void recompute_sum_runs(const Recompute *self, bool eliminated) {
  Scene *scene = self->scene;
  RecomputePass pass = recompute_pass(self);
  pass.eliminated = eliminated;
  phase_enter(self->phases, self->phases->current, block_sum_bytes(scene, eliminated));
  sum_run_blocks(scene->backend, scene->layout.runs, &pass);
}

static void sum_blocks_once(const Recompute *self, bool eliminated, BlockSums sums) {
  recompute_sum_runs(self, eliminated);
  collect_blocks(self->scene->backend, self->sums, eliminated, sums);
}

static void sum_blocks(void *state, bool eliminated, BlockSums sums) {
  const Recompute *self = state;
  if (eliminated && sums.diagonal && self->scene->blocks.maps) {
    sum_blocks_once(self, false, (BlockSums){.diagonal = sums.diagonal});
    sums.diagonal = NULL;
  }
  sum_blocks_once(self, eliminated, sums);
}

void recompute_pass_by_point(const Recompute *self) {
  const RecomputePass pass = recompute_pass(self);
  if (self->scene->is_scattered)
    scattered_point_pass(self->scene->backend, pass.layout.slices, &pass);
  else
    point_pass(self->scene->backend, pass.layout.slices, &pass);
}

static void eliminate(void *state, const double *x) {
  const Recompute *self = state;
  Scene *scene = self->scene;
  const Phase outer = self->phases->current;
  scene_set_view_steps(scene, x);
  phase_detail(self->phases, PHASE_POINT_PASS, point_pass_bytes(scene));
  recompute_pass_by_point(self);
  phase_detail(self->phases, outer, 0);
}

static void schur_product(void *state, const double *x, double *y) {
  const Recompute *self = state;
  Scene *scene = self->scene;
  const Phase outer = self->phases->current;
  const RecomputePass pass = recompute_pass(self);
  eliminate(state, x);
  phase_detail(self->phases, PHASE_VIEW_PASS, view_pass_bytes(scene));
  view_pass(scene->backend, scene->layout.runs, &pass);
  phase_detail(self->phases, outer, 0);
  collect_vector(scene->backend, self->sums, y);
}

const JacobianKind recompute_jacobian = {create,        refresh,   sum_blocks,
                                         schur_product, eliminate, recompute_normal_product};
