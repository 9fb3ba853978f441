/* George and Liu's nested dissection: a level of a breadth-first search from the rim of a connected
 * part separates it. The separator becomes a chain, under which the pieces hang. */
#include "clustering/clustering.h"

#include <sys/param.h>

enum { UNSEEN = -1, PLACED = -2 };

typedef struct Search {
  const Graph *graph;
  int32_t *levels; /* by node */
  int32_t *queue;
  int32_t count;
} Search;

typedef struct Span {
  int32_t begin, end;
} Span;

Forest forest_allocate(Backend *backend, int32_t nodes) {
  const Forest forest = {nodes, 0, backend_host(backend, nodes, sizeof(int32_t)),
                         backend_host(backend, nodes, sizeof(int32_t))};
  return backend_failed(backend) ? (Forest){0} : forest;
}

void forest_attach(Forest *forest, int32_t node, int32_t parent) {
  forest->parents[node] = parent;
  forest->depths[node] = parent == NO_PARENT ? 0 : forest->depths[parent] + 1;
  forest->height = MAX(forest->height, forest->depths[node] + 1);
}

void forest_release(Backend *backend, Forest forest) {
  backend_release(backend, forest.depths);
  backend_release(backend, forest.parents);
}

static void search_from(Search *search, int32_t start) {
  const Graph *graph = search->graph;
  for (int32_t i = 0; i < search->count; i++)
    if (search->levels[search->queue[i]] != PLACED) search->levels[search->queue[i]] = UNSEEN;
  search->queue[0] = start;
  search->levels[start] = 0;
  search->count = 1;
  for (int32_t i = 0; i < search->count; i++) {
    const int32_t node = search->queue[i];
    for (int64_t edge = graph->starts[node]; edge < graph->starts[node + 1]; edge++) {
      const int32_t other = graph->neighbours[edge];
      if (search->levels[other] != UNSEEN) continue;
      search->levels[other] = search->levels[node] + 1;
      search->queue[search->count++] = other;
    }
  }
}

/* The level that is thinnest against the smaller side; everything if no level has two sides. */
static Span find_separator(const Search *search) {
  Span best = {0, search->count};
  int64_t best_side = 0;
  for (Span level = {0, 0}; level.end < search->count; level.begin = level.end) {
    const int32_t number = search->levels[search->queue[level.begin]];
    while (level.end < search->count && search->levels[search->queue[level.end]] == number)
      level.end++;
    const int64_t side = MIN(level.begin, search->count - level.end);
    if ((level.end - level.begin) * best_side >= (best.end - best.begin) * side) continue;
    best = level;
    best_side = side;
  }
  return best;
}

static bool borders_next_level(const Search *search, int32_t node) {
  const Graph *graph = search->graph;
  for (int64_t edge = graph->starts[node]; edge < graph->starts[node + 1]; edge++)
    if (search->levels[graph->neighbours[edge]] > search->levels[node]) return true;
  return false;
}

/* Until a node is placed, its parent is the last node of the separator above it. */
static void separate(Search *search, Forest *forest, int32_t start) {
  search_from(search, start);
  search_from(search, search->queue[search->count - 1]);
  const Span separator = find_separator(search);
  int32_t last = forest->parents[start];
  for (int32_t i = separator.begin; i < separator.end; i++) {
    const int32_t node = search->queue[i];
    if (separator.begin && !borders_next_level(search, node)) continue;
    forest_attach(forest, node, last);
    search->levels[node] = PLACED;
    last = node;
  }
  for (int32_t i = 0; i < search->count; i++)
    if (search->levels[search->queue[i]] != PLACED) forest->parents[search->queue[i]] = last;
}

Forest dissect(Backend *backend, const Graph *graph) {
  Forest forest = forest_allocate(backend, graph->nodes);
  Search search = {graph, backend_host(backend, graph->nodes, sizeof(int32_t)),
                   backend_host(backend, graph->nodes, sizeof(int32_t)), 0};
  if (backend_failed(backend)) return (Forest){0};
  for (int32_t node = 0; node < forest.nodes; node++) {
    search.levels[node] = UNSEEN;
    forest.parents[node] = NO_PARENT;
  }
  for (int32_t node = 0; node < forest.nodes; node++)
    while (search.levels[node] != PLACED) separate(&search, &forest, node);
  backend_release(backend, search.queue);
  backend_release(backend, search.levels);
  return forest;
}
