#include "layout/indexing.h"
#include "schur/plan.h"

static size_t storage_bytes(Storage storage) {
  if (storage == STORAGE_BF16) return sizeof(Bf16);
  return storage == STORAGE_DOUBLE ? sizeof(double) : sizeof(float);
}

static uint32_t *permuted(Backend *backend, const PairKeys *sorted, const void *unsorted) {
  uint32_t *result = backend_allocate(backend, sorted->count, sizeof *result);
  permute_pairs(backend, sorted->count, &(PermutePairs){sorted->values, unsorted, result});
  backend_release(backend, unsorted);
  return result;
}

static ListPairs list_pairs(const Scene *scene, BlockChoice choice) {
  Backend *backend = scene->backend;
  /* A held point couples nothing, which leaves each observation with itself. */
  const int64_t height_cap = scene->at.all_points_held ? 1 : NO_HEIGHT_CAP;
  ListPairs list = {.tracks = track_pairs_create(backend, &scene->layout, height_cap),
                    .choice = choice,
                    .views = scene->layout.views};
  if (choice.groups) list.tracks.lot = 256; /* which keeps the counts small beside the pairs */
  int64_t kept = list.tracks.cells.cells;
  const int64_t lots = (kept + list.tracks.lot - 1) / list.tracks.lot;
  if (choice.groups) {
    list.first_kept = backend_allocate(backend, lots + 1, sizeof(int64_t));
    count_kept_pairs(backend, lots, &list);
    kept = backend_scan(backend, list.first_kept, lots, sizeof(int64_t));
  }
  list.keys = pair_keys_create(backend, list.views + kept, list.views);
  if (scene->at.weights) {
    list.plan.points = backend_zeros(backend, list.keys.count, sizeof(int32_t));
    for (int side = 0; side < 2; side++)
      list.plan.slots[side] = backend_zeros(backend, list.keys.count, sizeof(uint32_t));
  }
  mark_diagonal(backend, list.views, &list);
  list_kept_pairs(backend, lots, &list);
  backend_release(backend, list.first_kept);
  track_pairs_release(backend, list.tracks);
  return list;
}

/* A small problem has short runs, to fill the GPU. */
static int64_t run_length(const Backend *backend, int64_t pairs) {
  enum { SHORTEST = 128, LONGEST = 1024, ENOUGH_RUNS = 4096 };
  const int64_t length = pairs / ENOUGH_RUNS / SHORTEST * SHORTEST + SHORTEST;
  return backend_is_device(backend) && length < LONGEST ? length : LONGEST;
}

static DistinctPairs plan_view_pairs(ComplementPlan *plan, const Scene *scene, BlockChoice choice) {
  Backend *backend = scene->backend;
  ListPairs list = list_pairs(scene, choice);
  const DistinctPairs pairs = sort_pairs(backend, &list.keys);
  if (list.plan.points) {
    plan->points = (int32_t *)permuted(backend, &list.keys, list.plan.points);
    for (int side = 0; side < 2; side++)
      plan->slots[side] = permuted(backend, &list.keys, list.plan.slots[side]);
    backend_release(backend, list.keys.values);
  } else {
    plan->points = (int32_t *)list.keys.values;
  }
  const int64_t length = run_length(backend, list.keys.count);
  plan->view_pairs = pairs.count;
  plan->first_runs = backend_allocate(backend, pairs.count + 1, sizeof(uint32_t));
  count_pair_runs(backend, pairs.count, &(CutPairRuns){pairs, *plan, length});
  plan->runs = backend_scan(backend, plan->first_runs, pairs.count, sizeof(uint32_t));
  plan->run = backend_allocate(backend, plan->runs, sizeof *plan->run);
  cut_pair_runs(backend, pairs.count, &(CutPairRuns){pairs, *plan, length});
  return pairs;
}

static DistinctPairs plan_shared_rows(ComplementPlan *plan, const Scene *scene, BlockChoice choice,
                                      DistinctPairs view_pairs) {
  Backend *backend = scene->backend;
  if (!scene->blocks.shared_views) return (DistinctPairs){0};
  ListTerms list = {.view_pairs = view_pairs,
                    .owners = scene->blocks.owners,
                    .choice = choice,
                    .first_terms =
                        backend_allocate(backend, view_pairs.count + 1, sizeof(int64_t))};
  list_terms(backend, view_pairs.count, &list);
  const int64_t terms = backend_scan(backend, list.first_terms, view_pairs.count, sizeof(int64_t));
  list.keys = pair_keys_create(backend, terms, scene->blocks.count);
  list_terms(backend, view_pairs.count, &list);
  backend_release(backend, list.first_terms);
  const DistinctPairs blocks = sort_pairs(backend, &list.keys);
  plan->terms = list.keys.values;
  plan->term_starts = blocks.starts;
  return blocks;
}

static int32_t *joined(Backend *backend, const int32_t *first, int64_t first_count,
                       const int32_t *second, int64_t second_count) {
  int32_t *both = backend_allocate(backend, first_count + second_count, sizeof *both);
  if (!both) return NULL;
  backend_copy(backend, both, first, first_count * sizeof *both);
  backend_copy(backend, both + first_count, second, second_count * sizeof *both);
  backend_release(backend, first);
  backend_release(backend, second);
  return both;
}

Complement complement_create(const Scene *scene, BlockChoice choice, Storage storage) {
  Backend *backend = scene->backend;
  ComplementPlan *plan = backend_host(backend, 1, sizeof *plan);
  if (!plan) return (Complement){0};
  const DistinctPairs own = plan_view_pairs(plan, scene, choice);
  const DistinctPairs shared = plan_shared_rows(plan, scene, choice, own);
  backend_release(backend, own.starts);

  const int32_t width = scene->blocks.width;
  BlockMatrix matrix = {.order = scene->blocks.count,
                        .count = own.count + shared.count,
                        .width = width,
                        .storage = storage};
  const int64_t sums = plan->runs + shared.count;
  const size_t sum_bytes = backend_real_bytes(backend) * width * width;
  const size_t block_bytes = storage_bytes(storage) * BLOCK_STRIDE((size_t)width);
  backend_require(backend,
                  (double)sums * (double)sum_bytes + (double)matrix.count * (double)block_bytes);
  plan->sums = backend_zeros(backend, sums, sum_bytes);
  matrix.values = backend_zeros(backend, matrix.count, block_bytes);
  matrix.diagonal = backend_allocate(backend, matrix.order, triangle_size(width) * sizeof(double));
  matrix.rows = joined(backend, own.rows, own.count, shared.rows, shared.count);
  matrix.columns = joined(backend, own.columns, own.count, shared.columns, shared.count);
  matrix.row_starts =
      group_starts(backend, (const uint32_t *)matrix.rows, matrix.count, 0, matrix.order);
  return (Complement){matrix, plan};
}

static FormPass sum_pairs(const Complement *self, const Scene *scene) {
  Backend *backend = scene->backend;
  const FormPass pass = {
      .plan = *self->plan, .matrix = self->matrix, .blocks = scene->blocks, .at = scene->at};
  const int64_t width = self->matrix.width;
  const int64_t shared = self->matrix.count - pass.plan.view_pairs;
  sum_pair_run(backend, pass.plan.runs, &pass);
  fold_pair_runs(backend, pass.plan.view_pairs * width, &pass);
  if (shared) sum_shared_terms(backend, shared * (width - POSE_SIZE), &pass);
  return pass;
}

void complement_form(const Complement *self, const Scene *scene) {
  if (backend_failed(scene->backend)) return;
  const FormPass pass = sum_pairs(self, scene);
  store_block_row(scene->backend, self->matrix.count * self->matrix.width, &pass);
}

Whitening whitening_create(const Scene *scene) {
  const Blocks *blocks = &scene->blocks;
  Whitening whitening = {0};
  whitening.roots = backend_allocate(scene->backend, blocks->count,
                                     triangle_size(blocks->width) * sizeof(double));
  whitening.maps = backend_allocate(scene->backend, blocks->count,
                                    sizeof(double) * blocks->width * blocks->width);
  return whitening;
}

void complement_form_whitened(const Complement *self, const Scene *scene, const double *damping,
                              Whitening whitening) {
  Backend *backend = scene->backend;
  if (backend_failed(backend)) return;
  const BlockMatrix *matrix = &self->matrix;
  FormPass pass = sum_pairs(self, scene);
  pass.whitening = whitening;
  pass.damping = damping;
  store_block_row(backend, matrix->order * matrix->width, &pass);
  find_whitening(backend, matrix->order, &pass);
  store_whitened_row(backend, matrix->count * matrix->width, &pass);
}
