#include "preconditioners/clustered/clustered.h"

#include "schur/trapezoids.h"

#include <stdlib.h>

static const double SINGLE_LINKAGE_SIMILARITY = 0.9;
static const double MOST_SHIFT = 1e3;

/* A canonical view's cluster that is too large falls apart along its weakest edges. */
static Partition find_clusters(const System *system, const Graph *graph) {
  Backend *backend = system->backend;
  if (system->settings->visibility_clustering == CLUSTERING_SINGLE_LINKAGE)
    return link_clusters(backend, graph, NULL, SINGLE_LINKAGE_SIMILARITY, MOST_CLUSTER_VIEWS);
  const int32_t *centres = canonical_views(backend, graph);
  const Partition clusters = link_clusters(backend, graph, centres, 0, MOST_CLUSTER_VIEWS);
  backend_release(backend, centres);
  return clusters;
}

static Pairs find_links(Backend *backend, const Graph *graph, Partition clusters) {
  const Graph merged = graph_of_groups(backend, graph, clusters);
  int32_t *sizes = backend_host(backend, clusters.count, sizeof *sizes);
  for (int32_t view = 0; sizes && view < graph->nodes; view++) sizes[clusters.groups[view]]++;
  const Pairs links = link_paths(backend, &merged, sizes, MOST_PATH_DEPTH);
  backend_release(backend, sizes);
  graph_release(backend, merged);
  return links;
}

static int compare_links(const void *left, const void *right) {
  const uint64_t a = *(const uint64_t *)left;
  const uint64_t b = *(const uint64_t *)right;
  return (a > b) - (a < b);
}

static void choose_part(Clustered *self, const Scene *scene) {
  Backend *backend = scene->backend;
  const Blocks *blocks = &scene->blocks;
  const int64_t count = self->links.count;
  int32_t *groups = backend_host(backend, blocks->count, sizeof *groups);
  uint64_t *links = backend_host(backend, count, sizeof *links);
  if (backend_failed(backend)) return;
  for (int32_t block = 0; block < blocks->count; block++)
    groups[block] = block < blocks->views ? self->clusters.groups[block] : block;
  for (int64_t i = 0; i < count; i++)
    links[i] = link_between(self->links.rows[i], self->links.columns[i]);
  qsort(links, count, sizeof *links, compare_links);
  self->groups = backend_duplicate(backend, groups, blocks->count, sizeof *groups);
  const BlockChoice choice = {self->groups, backend_duplicate(backend, links, count, sizeof *links),
                              count};
  self->part = complement_create(scene, choice, real_storage(backend));
  backend_release(backend, choice.links);
  backend_release(backend, links);
  backend_release(backend, groups);
}

/* Bisects the paths of clusters, and makes each cluster a chain of its views. */
static Forest order_blocks(const Clustered *self, const Scene *scene) {
  Backend *backend = scene->backend;
  const Graph paths = graph_of_pairs(backend, self->clusters.count, self->links, NULL);
  const Forest outer = dissect(backend, &paths);
  const Members levels = members_of(backend, outer.nodes, (Partition){outer.height, outer.depths});
  const Members views = members_of(backend, (int32_t)scene->blocks.views, self->clusters);
  Forest forest = forest_allocate(backend, (int32_t)scene->blocks.count);
  if (backend_failed(backend)) return forest;
  for (int32_t i = 0; i < outer.nodes; i++) {
    const int32_t cluster = levels.nodes[i];
    const int32_t above = outer.parents[cluster];
    int32_t last = above == NO_PARENT ? NO_PARENT : views.nodes[views.starts[above + 1] - 1];
    for (int32_t j = views.starts[cluster]; j < views.starts[cluster + 1]; j++) {
      forest_attach(&forest, views.nodes[j], last);
      last = views.nodes[j];
    }
  }
  for (int32_t block = (int32_t)scene->blocks.views; block < forest.nodes; block++)
    forest_attach(&forest, block, NO_PARENT);
  members_release(backend, views);
  members_release(backend, levels);
  forest_release(backend, outer);
  graph_release(backend, paths);
  return forest;
}

Clustered *clustered_structure(System *system, bool is_linked) {
  Backend *backend = system->backend;
  const Scene *scene = system->scene;
  Clustered *self = backend_host(backend, 1, sizeof *self);
  if (!self) return NULL;
  const Graph graph = graph_of_views(scene, NO_HEIGHT_CAP);
  self->clusters = find_clusters(system, &graph);
  if (is_linked) self->links = find_links(backend, &graph, self->clusters);
  graph_release(backend, graph);
  choose_part(self, scene);

  const BlockMatrix *matrix = &self->part.matrix;
  const Pairs pattern = {matrix->count, host_copy(backend, matrix->rows, matrix->count),
                         host_copy(backend, matrix->columns, matrix->count)};
  const Forest forest = order_blocks(self, scene);
  self->factor = inverse_factor_create(backend, &forest, pattern, scene->blocks.width,
                                       system->settings->precision == PRECISION_BF16);
  forest_release(backend, forest);
  backend_release(backend, pattern.columns);
  backend_release(backend, pattern.rows);
  return self;
}

/* Raises the diagonal by the share `shift`, and waits for the verdict. */
static bool try_factor(const Clustered *self, const System *system, double shift) {
  Backend *backend = system->backend;
  const InverseFactor *factor = &self->factor;
  const BlockMatrix *matrix = &self->part.matrix;
  int has_dropped = 0;
  backend_clear(backend, factor->has_dropped, sizeof has_dropped);
  inverse_factor_clear(backend, factor);
  fill_clusters(backend, matrix->count * matrix->width * matrix->width,
                &(ClusterFill){*matrix, *factor, self->groups, system->scene->blocks.views,
                               system->sums.blocks, system->damping, self->coupling, shift});
  inverse_factor_compute(backend, factor);
  backend_download(backend, &has_dropped, factor->has_dropped, sizeof has_dropped);
  return !has_dropped;
}

/* With halved links M is a sum of principal submatrices of S, since no cluster has more than two.
 * Only rounding can make that indefinite. */
void clustered_damping(void *state, System *system) {
  Clustered *self = state;
  complement_form(&self->part, system->scene);
  self->coupling = 1;
  if (try_factor(self, system, 0)) return;
  self->coupling = 0.5;
  if (self->links.count && try_factor(self, system, 0)) return;
  system->scene->report->breakdowns[BREAKDOWN_BLOCK] = 1;
  double shift = system->backend->variant & VARIANT_FP64 ? 1e-12 : 1e-6;
  while (!try_factor(self, system, shift) && shift < MOST_SHIFT) shift *= 100;
}

void clustered_apply(void *state, System *system, const double *r, double *z) {
  const Clustered *self = state;
  inverse_factor_apply(system->backend, &self->factor, r, z);
}
