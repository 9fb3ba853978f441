/* Clusters, paths, matchings and dissections of small graphs. */
#include "clustering/clustering.h"
#include "support/testing.h"

#include <math.h>
#include <sys/param.h>

enum { MOST_NODES = 300, MASS = 100 };

static Backend backend;
static uint32_t shared[MOST_NODES][MOST_NODES];

static int open_backend(void **state) {
  (void)state;
  backend_open(&backend, -1, VARIANT_FP64, 1);
  return backend_failed(&backend);
}

static int close_backend(void **state) {
  (void)state;
  backend_close(&backend);
  return 0;
}

/* Nodes up to `reach` apart share a point or more, with that chance, and less the further apart. */
static Graph band_graph(int32_t nodes, int reach, double chance, uint64_t seed) {
  static int32_t rows[MOST_NODES * MOST_NODES], columns[MOST_NODES * MOST_NODES];
  static uint32_t weights[MOST_NODES * MOST_NODES];
  int64_t count = 0;
  for (int32_t i = 0; i < nodes; i++)
    for (int32_t j = 0; j <= i; j++) {
      const bool is_edge = i - j <= reach && test_uniform(&seed) < chance;
      const double share = 1 - (i - j - test_uniform(&seed)) / reach;
      shared[i][j] = shared[j][i] = i == j ? MASS : is_edge ? 1 + (uint32_t)(98 * share) : 0;
      if (!shared[i][j]) continue;
      rows[count] = i, columns[count] = j, weights[count++] = shared[i][j];
    }
  return graph_of_pairs(&backend, nodes, (Pairs){count, rows, columns}, weights);
}

static Graph random_graph(uint64_t seed) {
  return band_graph(1 + (int32_t)(seed * 7 % 90), 1 + (int)(seed * 5 % 40), seed % 3 ? 0.8 : 0.1,
                    seed);
}

static int32_t largest_group(int32_t nodes, Partition partition) {
  const Members members = members_of(&backend, nodes, partition);
  int32_t largest = 0;
  for (int32_t group = 0; group < partition.count; group++) {
    assert_true(members.starts[group + 1] > members.starts[group]);
    largest = MAX(largest, members.starts[group + 1] - members.starts[group]);
  }
  return largest;
}

/* The greedy choice, with every gain found anew. Leaves each node's similarity to its centre. */
static void plain_canonical_views(int32_t nodes, double *nearest) {
  bool is_centre[MOST_NODES] = {false};
  for (int32_t centres = 0; centres < nodes; centres++) {
    int32_t best = 0;
    double most = -HUGE_VAL;
    for (int32_t i = 0; i < nodes; i++) {
      double gain = -3;
      for (int32_t j = 0; j < nodes; j++) gain += fmax(0, shared[i][j] / 128.0 - nearest[j]);
      if (!is_centre[i] && gain > most) most = gain, best = i;
    }
    if (most <= 0 && centres >= 3) return;
    is_centre[best] = true;
    for (int32_t j = 0; j < nodes; j++) nearest[j] = fmax(nearest[j], shared[best][j] / 128.0);
  }
}

static void canonical_views_are_the_greedy_ones(void **state) {
  (void)state;
  for (uint64_t seed = 0; seed < 40; seed++) {
    /* With a mass of 128 all sums are exact, so ties are the same on both sides. */
    const Graph graph = random_graph(seed);
    for (int32_t i = 0; i < graph.nodes; i++) graph.masses[i] = (float)(shared[i][i] = 128);
    double nearest[MOST_NODES] = {0};
    plain_canonical_views(graph.nodes, nearest);
    const int32_t *centres = canonical_views(&backend, &graph);
    for (int32_t i = 0; i < graph.nodes; i++)
      assert_near(shared[centres[i]][i] / 128.0, nearest[i] > 0 ? nearest[i] : 1, 0);
  }
}

static void single_linkage_finds_the_connected_parts(void **state) {
  (void)state;
  for (uint64_t seed = 0; seed < 40; seed++) {
    const Graph graph = random_graph(seed);
    int32_t lowest[MOST_NODES];
    for (int32_t i = 0; i < graph.nodes; i++) lowest[i] = i;
    for (int32_t round = 0; round < graph.nodes; round++)
      for (int32_t i = 0; i < graph.nodes; i++)
        for (int32_t j = 0; j < graph.nodes; j++)
          if (shared[i][j] >= 90) lowest[i] = MIN(lowest[i], lowest[j]);
    const Partition clusters = link_clusters(&backend, &graph, NULL, 0.9, MOST_NODES);
    for (int32_t i = 0; i < graph.nodes; i++)
      for (int32_t j = 0; j < i; j++)
        assert_int_equal(clusters.groups[i] == clusters.groups[j], lowest[i] == lowest[j]);
    assert_true(largest_group(graph.nodes, link_clusters(&backend, &graph, NULL, 0, 5)) <= 5);
  }
}

static void paths_have_no_forks_or_loops_and_a_bounded_depth(void **state) {
  (void)state;
  for (uint64_t seed = 0; seed < 40; seed++) {
    const Graph graph = random_graph(seed);
    int32_t sizes[MOST_NODES];
    for (int32_t i = 0; i < graph.nodes; i++) sizes[i] = 10;
    const Pairs links = link_paths(&backend, &graph, sizes, 30);
    const Graph paths = graph_of_pairs(&backend, graph.nodes, links, NULL);
    for (int32_t i = 0; i < graph.nodes; i++) {
      assert_true(paths.starts[i + 1] - paths.starts[i] <= 2);
      paths.masses[i] = 1;
    }
    const Partition parts = link_clusters(&backend, &paths, NULL, 0, MOST_NODES);
    assert_int_equal(parts.count, graph.nodes - links.count);
    assert_true(dissect(&backend, &paths).height <= 3);
  }
  /* On a band the heaviest edges are those between neighbours. */
  const Graph band = band_graph(50, 4, 1, 1);
  const Pairs links = link_paths(&backend, &band, NULL, 30);
  assert_int_equal(links.count, 49);
  for (int64_t i = 0; i < links.count; i++) assert_int_equal(links.rows[i], links.columns[i] + 1);
}

static void matching_leaves_no_connected_node_alone(void **state) {
  (void)state;
  for (uint64_t seed = 0; seed < 40; seed++) {
    const Graph graph = random_graph(seed);
    const Partition pairs = match_nodes(&backend, &graph);
    const Graph merged = graph_of_groups(&backend, &graph, pairs);
    for (int32_t i = 0; i < graph.nodes; i++)
      assert_int_equal(merged.masses[pairs.groups[i]] > MASS,
                       graph.starts[i + 1] > graph.starts[i]);
    for (int32_t a = 0; a < merged.nodes; a++) {
      double left[MOST_NODES] = {0};
      for (int64_t edge = merged.starts[a]; edge < merged.starts[a + 1]; edge++)
        left[merged.neighbours[edge]] = merged.weights[edge];
      for (int32_t i = 0; i < graph.nodes; i++)
        for (int32_t j = 0; j < graph.nodes && pairs.groups[i] == a; j++)
          if (pairs.groups[j] != a) left[pairs.groups[j]] -= shared[i][j];
      for (int32_t b = 0; b < merged.nodes; b++) assert_near(left[b], 0, 0);
    }
  }
}

static void a_dissection_is_low_and_puts_every_edge_on_a_path_to_the_root(void **state) {
  (void)state;
  for (uint64_t seed = 0; seed < 40; seed++) {
    const Graph graph = random_graph(seed);
    const Forest forest = dissect(&backend, &graph);
    for (int32_t i = 0; i < graph.nodes; i++)
      for (int32_t j = 0; j < graph.nodes; j++) {
        if (!shared[i][j] || forest.depths[j] > forest.depths[i]) continue;
        int32_t above = i;
        while (forest.depths[above] > forest.depths[j]) above = forest.parents[above];
        assert_int_equal(above, j);
      }
  }
  const Graph path = band_graph(255, 1, 1, 1);
  assert_int_equal(dissect(&backend, &path).height, 8);
  const Graph band = band_graph(300, 4, 1, 1);
  assert_true(dissect(&backend, &band).height <= 4 * 8);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(canonical_views_are_the_greedy_ones),
      cmocka_unit_test(single_linkage_finds_the_connected_parts),
      cmocka_unit_test(paths_have_no_forks_or_loops_and_a_bounded_depth),
      cmocka_unit_test(matching_leaves_no_connected_node_alone),
      cmocka_unit_test(a_dissection_is_low_and_puts_every_edge_on_a_path_to_the_root),
  };
  return cmocka_run_group_tests(tests, open_backend, close_backend);
}
