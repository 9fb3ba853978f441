#include "preconditioners/coarse/coarse_space.h"

#include <sys/param.h>

/* Aggregates grow by rounds of matching: at least to about 2^LEAST_ROUNDS views, and further until
 * the coarse matrix is cheap to form and to factorise. Pairs of views that lie near in a track are
 * enough to find them. */
enum { LEAST_ROUNDS = 3, NEAR_IN_TRACK = 4 };
enum { MOST_PAIRS_AN_OBSERVATION = 2, MOST_HEIGHT = 64 };
/* About what finding them takes for an observation. The coarse space then lives in that room, but
 * may not fill it. */
enum { SORTING_BYTES = 48, MOST_ROOM = 1 << 27 };

static int modes_of(const Scene *scene) {
  return SIMILARITY_MODES + scene->blocks.width - POSE_SIZE;
}

/* One round. `aggregates` is by view, and `graph` is that of the aggregates. */
static void grow_aggregates(const Scene *scene, Graph *graph, int32_t *aggregates) {
  Backend *backend = scene->backend;
  const Partition pairs = match_nodes(backend, graph);
  const Graph merged = graph_of_groups(backend, graph, pairs);
  for (int64_t view = 0; view < scene->blocks.views && !backend_failed(backend); view++)
    aggregates[view] = pairs.groups[aggregates[view]];
  backend_release(backend, pairs.groups);
  graph_release(backend, *graph);
  *graph = merged;
}

/* Builds the links and the factor's structure, unless they would cost too much. Connected views
 * end in one aggregate, which never does. */
static bool plan_coarse_matrix(CoarseSpace *space, const Scene *scene) {
  Backend *backend = scene->backend;
  space->sightings = sightings_create(backend, &scene->layout, space->seers, space->aggregates);
  if (space->sightings.pairs.cells > MOST_PAIRS_AN_OBSERVATION * scene->layout.observations) {
    sightings_release(backend, space->sightings);
    return false;
  }
  space->links = links_create(backend, &space->sightings);
  const int64_t count = space->links.count;
  const Pairs pattern = {count, host_copy(backend, space->links.rows, count),
                         host_copy(backend, space->links.columns, count)};
  const Graph graph = graph_of_pairs(backend, space->aggregates, pattern, NULL);
  const Forest forest = dissect(backend, &graph);
  const bool is_cheap = forest.height <= MOST_HEIGHT;
  if (is_cheap) {
    space->factor = inverse_factor_create(backend, &forest, pattern, modes_of(scene), false);
  } else {
    links_release(backend, space->links);
    sightings_release(backend, space->sightings);
  }
  forest_release(backend, forest);
  graph_release(backend, graph);
  backend_release(backend, pattern.columns);
  backend_release(backend, pattern.rows);
  return is_cheap;
}

static void choose_aggregates(CoarseSpace *space, const Scene *scene) {
  Backend *backend = scene->backend;
  const int32_t views = (int32_t)scene->blocks.views;
  Graph graph = graph_of_views(scene, NEAR_IN_TRACK);
  int32_t *aggregates = backend_host(backend, views, sizeof *aggregates);
  int32_t *seers = backend_host(backend, views, sizeof *seers);
  space->seers = backend_allocate(backend, views, sizeof *seers);
  if (backend_failed(backend)) return;
  for (int32_t view = 0; view < views; view++) aggregates[view] = view;
  for (int round = 1; round < LEAST_ROUNDS; round++) grow_aggregates(scene, &graph, aggregates);
  do {
    grow_aggregates(scene, &graph, aggregates);
    space->aggregates = graph.nodes;
    for (int64_t view = 0; view < views; view++)
      seers[view] =
          scene->free_entries[view * scene->blocks.width] != 0 ? aggregates[view] : graph.nodes;
    backend_upload(backend, space->seers, seers, views * sizeof *seers);
  } while (!plan_coarse_matrix(space, scene) && !backend_failed(backend));

  const Members members = members_of(backend, views, (Partition){graph.nodes + 1, seers});
  space->members =
      (Members){backend_duplicate(backend, members.starts, graph.nodes + 1L, sizeof(int32_t)),
                backend_duplicate(backend, members.nodes, views, sizeof(int32_t))};
  members_release(backend, members);
  backend_release(backend, seers);
  backend_release(backend, aggregates);
  graph_release(backend, graph);
}

CoarseSpace coarse_space_create(const System *system) {
  const Scene *scene = system->scene;
  Backend *backend = system->backend;
  CoarseSpace space = {0};
  backend_make_room(backend, (double)MIN(scene->layout.observations * SORTING_BYTES, MOST_ROOM));
  choose_aggregates(&space, scene);
  const int64_t views = scene->blocks.views;
  const size_t mode_bytes = modes_of(scene) * sizeof(double);
  const size_t gram_bytes = sizeof(double) * (size_t)GRAM_ROOM_FOR(scene->blocks.width);
  backend_require(backend, (double)space.sightings.count * (double)gram_bytes);
  space.grams = backend_allocate(backend, space.sightings.count, gram_bytes);
  space.points = backend_allocate(backend, scene->layout.points, sizeof *space.points);
  space.partials = backend_allocate(backend, space.links.batches, modes_of(scene) * mode_bytes);
  space.anchors = backend_allocate(backend, space.aggregates, sizeof *space.anchors);
  space.lens_weights = backend_zeros(backend, views, sizeof(double[LENS_WEIGHT_RECORD]));
  space.basis = backend_zeros(backend, views, scene->blocks.width * mode_bytes);
  space.residual = backend_allocate(backend, space.aggregates, mode_bytes);
  space.correction = backend_zeros(backend, space.aggregates + 1L, mode_bytes);
  return space;
}

static CoarsePass coarse_pass(const CoarseSpace *space, const System *system) {
  const Scene *scene = system->scene;
  return (CoarsePass){*space,         scene->layout,   scene->at,     scene->blocks,
                      scene->current, system->damping, system->lambda};
}

static int64_t teams_for(const Backend *backend, int64_t count) {
  return (count + backend->lanes - 1) / backend->lanes;
}

void coarse_space_linearize(const CoarseSpace *space, const System *system) {
  Backend *backend = system->backend;
  const CoarsePass pass = coarse_pass(space, system);
  place_anchors(backend, space->aggregates, &pass);
  span_modes(backend, pass.blocks.views * space->factor.width, &pass);
  sum_sightings(backend, teams_for(backend, space->sightings.count), &pass);
}

void coarse_space_factor(const CoarseSpace *space, const System *system) {
  Backend *backend = system->backend;
  const CoarsePass pass = coarse_pass(space, system);
  const int64_t modes = space->factor.width;
  factor_seen_points(backend, teams_for(backend, pass.layout.points), &pass);
  sum_link_batches(backend, space->links.batches * modes, &pass);
  inverse_factor_clear(backend, &space->factor);
  assemble_coarse(backend, space->links.count * modes * modes, &pass);
  inverse_factor_compute(backend, &space->factor);
}

void coarse_space_solve(const CoarseSpace *space, const System *system, const double *r) {
  restrict_residual(system->backend, (int64_t)space->aggregates * space->factor.width,
                    &(Restriction){space->members, space->basis, r, space->residual});
  inverse_factor_apply(system->backend, &space->factor, space->residual, space->correction);
}
