#include "preconditioners/factor/inverse_factor.h"

#include "support/bf16.h"

#include <sys/param.h>

/* Moves an array from the host to the back end. */
static void *handed_over(Backend *backend, void *host, int64_t count, size_t size) {
  void *copy = backend_duplicate(backend, host, count, size);
  backend_release(backend, host);
  return copy;
}

static Strips strips_handed_over(Backend *backend, Strips host, int32_t nodes) {
  if (!host.starts) return (Strips){0};
  int32_t *listed = handed_over(backend, host.nodes, host.starts[nodes], sizeof(int32_t));
  return (Strips){handed_over(backend, host.starts, nodes + 1L, sizeof(int64_t)), listed, NULL};
}

/* The structure on the host. */
typedef struct Outline {
  const Forest *forest;
  int64_t count;
  Members levels;
  Strips columns;
} Outline;

static Strips list_ancestors(Backend *backend, const Forest *forest, int64_t count) {
  const Strips columns = {backend_host(backend, forest->nodes + 1L, sizeof(int64_t)),
                          backend_host(backend, count, sizeof(int32_t)), NULL};
  for (int32_t node = 0; node < forest->nodes && !backend_failed(backend); node++) {
    int64_t block = columns.starts[node + 1] = columns.starts[node] + forest->depths[node] + 1;
    for (int32_t above = node; above != NO_PARENT; above = forest->parents[above])
      columns.nodes[--block] = above;
  }
  return columns;
}

/* By block: false only where the Cholesky factor is zero. */
static bool *find_fill(Backend *backend, const Outline *outline, Pairs pattern) {
  const Forest *forest = outline->forest;
  const int64_t *starts = outline->columns.starts;
  bool *filled = backend_host(backend, outline->count, sizeof *filled);
  if (backend_failed(backend)) return NULL;
  for (int64_t i = 0; i < pattern.count; i++) {
    const int32_t a = pattern.rows[i];
    const int32_t b = pattern.columns[i];
    filled[forest->depths[a] < forest->depths[b] ? starts[b] + forest->depths[a]
                                                 : starts[a] + forest->depths[b]] = true;
  }
  for (int32_t i = forest->nodes - 1; i >= 0; i--) {
    const int32_t node = outline->levels.nodes[i];
    for (int32_t depth = 0; depth < forest->depths[node]; depth++)
      filled[starts[forest->parents[node]] + depth] |= filled[starts[node] + depth];
  }
  return filled;
}

/* Lists the `chosen` blocks, or all, by row, and notes their `places` there if asked. */
static Strips list_descendants(Backend *backend, const Outline *outline, const bool *chosen,
                               int32_t *places) {
  const int32_t nodes = outline->forest->nodes;
  const Strips *columns = &outline->columns;
  const Strips rows = {backend_host(backend, nodes + 1L, sizeof(int64_t)),
                       backend_host(backend, outline->count, sizeof(int32_t)), NULL};
  int32_t *lengths = backend_host(backend, nodes, sizeof *lengths);
  if (backend_failed(backend)) return (Strips){0};
  for (int64_t block = 0; block < outline->count; block++)
    rows.starts[columns->nodes[block] + 1] += !chosen || chosen[block];
  for (int32_t node = 0; node < nodes; node++) rows.starts[node + 1] += rows.starts[node];
  for (int32_t i = 0; i < nodes; i++) {
    const int32_t node = outline->levels.nodes[i];
    for (int64_t block = columns->starts[node]; block < columns->starts[node + 1]; block++) {
      if (chosen && !chosen[block]) continue;
      const int32_t row = columns->nodes[block];
      if (places) places[block] = lengths[row];
      rows.nodes[rows.starts[row] + lengths[row]++] = node;
    }
  }
  backend_release(backend, lengths);
  return rows;
}

/* `rows` is on the host. Returns no stretches where all are short. */
static Stretches cut_rows(Backend *backend, const InverseFactor *factor, Strips rows) {
  int32_t *starts = backend_host(backend, factor->nodes + 1L, sizeof *starts);
  int32_t *nodes =
      backend_host(backend, factor->nodes + factor->count / STRETCH_BLOCKS, sizeof *nodes);
  if (!rows.starts || backend_failed(backend)) return (Stretches){0};
  int32_t count = 0;
  for (int32_t node = 0; node < factor->nodes; node++) {
    for (int64_t at = rows.starts[node]; at < rows.starts[node + 1]; at += STRETCH_BLOCKS)
      nodes[count++] = node;
    starts[node + 1] = count;
  }
  if (count == factor->nodes) {
    backend_release(backend, nodes);
    backend_release(backend, starts);
    return (Stretches){0};
  }
  return (Stretches){count, handed_over(backend, starts, factor->nodes + 1L, sizeof *starts),
                     handed_over(backend, nodes, count, sizeof *nodes),
                     backend_allocate(backend, count, factor->width * sizeof(double))};
}

/* Returns the most blocks that the panel holds. */
static int64_t build_structure(InverseFactor *factor, Backend *backend, const Forest *forest,
                               Pairs pattern) {
  const int32_t nodes = forest->nodes;
  const Outline outline = {forest, factor->count,
                           members_of(backend, nodes, (Partition){forest->height, forest->depths}),
                           list_ancestors(backend, forest, factor->count)};
  const bool *filled = find_fill(backend, &outline, pattern);
  int32_t *places = backend_host(backend, factor->count, sizeof *places);
  int32_t *owners = backend_host(backend, factor->count, sizeof *owners);
  int32_t *ranks = backend_host(backend, nodes, sizeof *ranks);
  if (backend_failed(backend)) return 0;
  int64_t panel_blocks = 0;
  for (int32_t i = 0; i < nodes; i++) {
    const int32_t node = outline.levels.nodes[i];
    const int32_t depth = forest->depths[node];
    ranks[node] = i - outline.levels.starts[depth];
    panel_blocks = MAX(panel_blocks, (ranks[node] + 1L) * depth);
    for (int32_t j = 0; j <= depth; j++) owners[outline.columns.starts[node] + j] = node;
  }
  factor->feeders =
      strips_handed_over(backend, list_descendants(backend, &outline, filled, NULL), nodes);
  const Strips rows = list_descendants(backend, &outline, NULL, places);
  factor->stretches = cut_rows(backend, factor, rows);
  factor->rows = strips_handed_over(backend, rows, nodes);
  factor->columns = strips_handed_over(backend, outline.columns, nodes);
  factor->row_places = handed_over(backend, places, factor->count, sizeof *places);
  factor->owners = handed_over(backend, owners, factor->count, sizeof *owners);
  factor->ranks = handed_over(backend, ranks, nodes, sizeof *ranks);
  factor->by_depth = handed_over(backend, outline.levels.nodes, nodes, sizeof(int32_t));
  factor->host_level_starts = outline.levels.starts;
  factor->depths = backend_duplicate(backend, forest->depths, nodes, sizeof(int32_t));
  backend_release(backend, filled);
  return panel_blocks;
}

InverseFactor inverse_factor_create(Backend *backend, const Forest *forest, Pairs pattern,
                                    int width, bool is_bf16) {
  InverseFactor factor = {
      .nodes = forest->nodes, .width = width, .height = forest->height, .is_bf16 = is_bf16};
  for (int32_t node = 0; node < forest->nodes; node++) factor.count += forest->depths[node] + 1;
  const size_t area = (size_t)width * width;
  const size_t stored = is_bf16 ? sizeof(Bf16) : backend_real_bytes(backend);
  backend_require(backend, (double)factor.count * (double)(area * (sizeof(double) + 2 * stored)));
  const int64_t panel_blocks = build_structure(&factor, backend, forest, pattern);
  factor.blocks = backend_allocate(backend, factor.count, area * sizeof(double));
  factor.columns.values = backend_allocate(backend, factor.count, area * stored);
  factor.rows.values = backend_allocate(backend, factor.count, area * stored);
  factor.panel = backend_allocate(backend, panel_blocks, area * sizeof(double));
  factor.pivots = backend_allocate(backend, factor.nodes, area * sizeof(double));
  factor.floors = backend_zeros(backend, factor.nodes, width * sizeof(double));
  factor.half = backend_allocate(backend, factor.nodes, width * sizeof(double));
  factor.has_dropped = backend_zeros(backend, 1, sizeof *factor.has_dropped);
  return factor;
}

void inverse_factor_clear(Backend *backend, const InverseFactor *factor) {
  backend_clear(backend, factor->blocks,
                factor->count * factor->width * factor->width * sizeof(double));
}

void inverse_factor_compute(Backend *backend, const InverseFactor *factor) {
  const int64_t width = factor->width;
  for (int32_t depth = factor->height - 1; depth >= 0 && !backend_failed(backend); depth--) {
    const int32_t *starts = factor->host_level_starts + depth;
    const Elimination level = {*factor, depth, factor->by_depth + starts[0]};
    divide_by_pivots(backend, width * (depth + 1) * (starts[1] - starts[0]), &level);
    if (depth) eliminate_depth(backend, width * depth * factor->nodes, &level);
  }
  store_inverse(backend, factor->count * width * width, factor);
}

static void multiply(Backend *backend, const InverseFactor *factor, Strips strips,
                     Stretches stretches, const double *x, double *y) {
  const int64_t width = factor->width;
  const StripProduct product = {strips, stretches, factor->width, factor->is_bf16, x, y};
  multiply_strips(backend, width * (stretches.nodes ? stretches.count : factor->nodes), &product);
  if (stretches.nodes) add_stretches(backend, width * factor->nodes, &product);
}

void inverse_factor_apply(Backend *backend, const InverseFactor *factor, const double *b,
                          double *x) {
  multiply(backend, factor, factor->rows, factor->stretches, b, factor->half);
  multiply(backend, factor, factor->columns, (Stretches){0}, factor->half, x);
}
