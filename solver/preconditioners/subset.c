#include "preconditioners/subset.h"

#include "algebra/sparse_cholesky.h"
#include "jacobian/recompute.h"
#include "preconditioners/preconditioner.h"
#include "schur/block_cholesky.h"
#include "schur/complement.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef struct Subset {
  Scene scene;
  Recompute *jacobian;
  Complement S;
  BlockCholesky *factor;
  int32_t *places;
  double *damped_normals, *zeros, *reduced;
} Subset;

/* Uniform in [0, 1), from Knuth's linear congruential generator. */
static double next_uniform(uint64_t *state) {
  *state = *state * 6364136223846793005U + 1442695040888963407U;
  return (double)(*state >> 11) * 0x1p-53;
}

bool *choose_subset(Backend *backend, const sheaf_arrays *arrays, double share) {
  struct {
    int32_t left, wanted;
  } *tracks = backend_host(backend, arrays->point_count, sizeof *tracks);
  bool *chosen = backend_host(backend, arrays->observation_count, sizeof *chosen);
  if (!chosen) return NULL;
  uint64_t state = 1;
  for (int64_t i = 0; i < arrays->observation_count; i++)
    tracks[arrays->observation_points[i]].left++;
  for (int64_t i = 0; i < arrays->point_count; i++)
    tracks[i].wanted = (int32_t)fmax(2, fmin(share * tracks[i].left + next_uniform(&state), 2e9));
  for (int64_t i = 0; i < arrays->observation_count; i++) {
    const int32_t point = arrays->observation_points[i];
    chosen[i] = next_uniform(&state) * tracks[point].left-- < tracks[point].wanted;
    tracks[point].wanted -= chosen[i];
  }
  backend_release(backend, tracks);
  return chosen;
}

static void create_scene(Scene *scene, const System *system) {
  Backend *backend = system->backend;
  const sheaf_arrays *all = &system->scene->problem->arrays;
  const bool *chosen = choose_subset(backend, all, system->settings->subset_share);
  /* Not the back end's memory, which the layout would release as a parcel of its own. */
  double *pixels = calloc(all->observation_count + 1, sizeof(double[2]) + sizeof(int32_t[2]));
  if (!pixels) backend_fail(backend, SHEAF_OUT_OF_MEMORY, "out of host memory for the subset");
  if (pixels && chosen) {
    int32_t *poses = (int32_t *)(pixels + 2 * all->observation_count);
    int32_t *points = poses + all->observation_count;
    int64_t count = 0;
    for (int64_t i = 0; i < all->observation_count; i++) {
      if (!chosen[i]) continue;
      poses[count] = all->observation_poses[i];
      points[count] = all->observation_points[i];
      memcpy(pixels + 2 * count++, all->pixels + 2 * i, sizeof(double[2]));
    }
    sheaf_arrays part = *all;
    part.observation_count = count;
    part.observation_poses = poses;
    part.observation_points = points;
    part.pixels = pixels;
    scene_create_part(scene, system->scene, &part, system->settings);
  }
  free(pixels);
  backend_release(backend, chosen);
}

/* Both scenes observe the same points, but sort them by their own tracks. */
static void match_points(Subset *self, const Layout *whole) {
  Backend *backend = self->scene.backend;
  int32_t *order = backend_host(backend, whole->points, sizeof *order);
  int32_t *place_of = backend_host(backend, whole->all_points, sizeof *place_of);
  if (backend_failed(backend)) return;
  backend_download(backend, order, whole->point_order, whole->points * sizeof *order);
  for (int32_t i = 0; i < whole->points; i++) place_of[order[i]] = i;
  backend_download(backend, order, self->scene.layout.point_order, whole->points * sizeof *order);
  for (int32_t i = 0; i < whole->points; i++) order[i] = place_of[order[i]];
  self->places = backend_duplicate(backend, order, whole->points, sizeof *order);
  backend_release(backend, order);
  backend_release(backend, place_of);
}

/* A matrix with a tenth of its blocks fills in nearly whole. */
static Factorization factorization_for(const BlockMatrix *S) {
  const bool is_dense = 20 * (double)S->count >= (double)S->order * (double)S->order;
  return is_dense || !sparse_cholesky_is_available() ? FACTORIZATION_DENSE : FACTORIZATION_SPARSE;
}

static void *structure(System *system) {
  Backend *backend = system->backend;
  Subset *self = backend_host(backend, 1, sizeof *self);
  if (!self) return NULL;
  create_scene(&self->scene, system);
  if (backend_failed(backend)) return NULL;
  const Layout *whole = &system->scene->layout;
  match_points(self, whole);
  self->damped_normals = backend_zeros(backend, whole->all_points, sizeof(double[NORMAL_SIZE]));
  self->zeros = backend_zeros(backend, system->size, sizeof(double));
  self->reduced = backend_zeros(backend, system->size, sizeof(double));
  self->jacobian = recompute_jacobian.create(&self->scene, system->settings, system->phases);
  self->S = complement_create(&self->scene, (BlockChoice){0}, real_storage(backend));
  if (backend_failed(backend)) return NULL;
  self->factor =
      block_cholesky_create(&self->scene, &self->S.matrix, factorization_for(&self->S.matrix));
  return self;
}

/* In directions that only the omitted rows hold, the eigenvalues of M^-1 J'J grow as 1 / lambda.
 * CG then stalls, and its short steps pass for convergence. Ceres has no such floor. */
static double lambda_of(const System *system) {
  const double least = system->settings->preset == PRESET_CERES ? 0 : 1e-3;
  return fmax(system->lambda, least);
}

static SubsetPass pass_of(const Subset *self, const System *system, const double *in, double *out) {
  const Scene *whole = system->scene;
  return (SubsetPass){.whole = whole->at,
                      .part = self->scene.at,
                      .points = whole->layout.points,
                      .all_points = whole->layout.all_points,
                      .size = system->size,
                      .places = self->places,
                      .lambda = lambda_of(system),
                      .damped_normals = self->damped_normals,
                      .in = in,
                      .out = out};
}

static void values(void *state, System *system) {
  Subset *self = state;
  Scene *scene = &self->scene;
  const Scene *whole = system->scene;
  scene->current.views = whole->current.views;
  scene->current.poses = whole->current.poses;
  memcpy(scene->at.origin, whole->at.origin, sizeof scene->at.origin);
  scene_split_positions(scene, whole->at.point_lows);
  const SubsetPass pass = pass_of(self, system, whole->current.points, scene->current.points);
  gather_subset_points(system->backend, pass.points, &pass);
  scene_evaluate(scene, 0);
  recompute_jacobian.refresh(self->jacobian, 1, true);
  /* This pass also puts a loss's weights into the order that the pass by view reads. */
  if (scene->at.weights) recompute_jacobian.sum_blocks(self->jacobian, false, (BlockSums){0});
}

static void damping(void *state, System *system) {
  const Subset *self = state;
  Backend *backend = system->backend;
  const SubsetPass pass = pass_of(self, system, NULL, NULL);
  damp_subset_points(backend, (pass.points + backend->lanes - 1) / backend->lanes, &pass);
  Scene damped = self->scene;
  damped.at.normals = self->damped_normals;
  scene_damp_points(&damped, 0);
  complement_form(&self->S, &self->scene);

  int32_t *breakdowns = system->scene->report->breakdowns;
  const double least_shift = backend->variant & VARIANT_FP64 ? 1e-12 : 1e-6;
  double shift = pass.lambda - system->lambda;
  while (!block_cholesky_factor(self->factor, system->damping, shift)) {
    const bool gives_up = shift >= 1 || backend_failed(backend);
    breakdowns[gives_up ? BREAKDOWN_FACTORIZATION : BREAKDOWN_BLOCK] = 1;
    if (gives_up) return;
    shift = fmax(100 * shift, least_shift);
  }
}

/* With t = C^-1 r for the points, the blocks get x = S^-1 (r - F'E t), and the points
 * t - C^-1 E'F x. */
static void apply(void *state, System *system, const double *r, double *z) {
  Subset *self = state;
  Backend *backend = system->backend;
  const SubsetPass pass = pass_of(self, system, r, z);
  const SubsetPass reduction = pass_of(self, system, r, self->reduced);
  const RecomputePass by_view = recompute_pass(self->jacobian);
  start_subset_points(backend, pass.points, &pass);
  scene_set_view_steps(&self->scene, self->zeros);
  view_pass(backend, self->scene.layout.runs, &by_view);
  collect_vector(backend, self->jacobian->sums, self->reduced);
  add_subset_blocks(backend, system->size, &reduction);
  block_cholesky_solve(self->factor, self->reduced, z);
  recompute_jacobian.eliminate(self->jacobian, z);
  finish_subset_points(backend, pass.points, &pass);
}

const Preconditioner subset_preconditioner = {structure, values, damping, apply, NULL};
