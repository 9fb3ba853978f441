/* Simon, Snavely and Seitz's canonical views: greedily maximises the sum of each view's similarity
 * to its nearest centre, less a penalty for each centre. A candidate's gain only ever falls, so a
 * heap of outdated gains finds the best one after a few updates. */
#include "clustering/clustering.h"

#include <math.h>

static const double CENTRE_PENALTY = 3;
enum { LEAST_CENTRES = 3 };

typedef struct Candidate {
  double gain;
  int32_t view;
} Candidate;

static bool precedes(Candidate a, Candidate b) {
  return a.gain > b.gain || (a.gain == b.gain && a.view < b.view);
}

static void sift_down(Candidate *heap, int64_t size, int64_t at) {
  const Candidate moved = heap[at];
  for (int64_t child = 2 * at + 1; child < size; at = child, child = 2 * at + 1) {
    if (child + 1 < size && precedes(heap[child + 1], heap[child])) child++;
    if (!precedes(heap[child], moved)) break;
    heap[at] = heap[child];
  }
  heap[at] = moved;
}

/* `nearest` is each view's similarity to its centre so far. */
static double gain_of(const Graph *graph, const double *nearest, int32_t view) {
  double gain = 1 - nearest[view] - CENTRE_PENALTY;
  for (int64_t edge = graph->starts[view]; edge < graph->starts[view + 1]; edge++)
    gain += fmax(0, graph_similarity(graph, view, edge) - nearest[graph->neighbours[edge]]);
  return gain;
}

static void add_centre(const Graph *graph, int32_t view, double *nearest, int32_t *centres) {
  if (nearest[view] < 1) centres[view] = view;
  nearest[view] = 1;
  for (int64_t edge = graph->starts[view]; edge < graph->starts[view + 1]; edge++) {
    const int32_t other = graph->neighbours[edge];
    const double similarity = graph_similarity(graph, view, edge);
    if (similarity <= nearest[other]) continue;
    nearest[other] = similarity;
    centres[other] = view;
  }
}

int32_t *canonical_views(Backend *backend, const Graph *graph) {
  int32_t *centres = backend_host(backend, graph->nodes, sizeof *centres);
  double *nearest = backend_host(backend, graph->nodes, sizeof *nearest);
  Candidate *heap = backend_host(backend, graph->nodes, sizeof *heap);
  if (backend_failed(backend)) return NULL;
  int32_t left = graph->nodes;
  for (int32_t view = left - 1; view >= 0; view--) {
    centres[view] = view;
    heap[view] = (Candidate){gain_of(graph, nearest, view), view};
    sift_down(heap, left, view);
  }
  while (left) {
    const int32_t view = heap[0].view;
    heap[0].gain = gain_of(graph, nearest, view);
    sift_down(heap, left, 0);
    if (heap[0].view != view) continue;
    if (heap[0].gain <= 0 && graph->nodes - left >= LEAST_CENTRES) break;
    add_centre(graph, view, nearest, centres);
    heap[0] = heap[--left];
    sift_down(heap, left, 0);
  }
  backend_release(backend, heap);
  backend_release(backend, nearest);
  return centres;
}
