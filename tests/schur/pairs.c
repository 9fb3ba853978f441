/* The mapping onto trapezoids, and the visibility graph, against plain loops. */
#include "backends.h"
#include "minimizer/solver.h"
#include "schur/visibility_kernels.h"

/* Made on the back end, and read on the host. */
static Trapezoids trapezoids_of(Backend *backend, const uint32_t *sizes, int count, int64_t cap) {
  uint32_t *starts = backend_host(backend, count + 1, sizeof *starts);
  for (int i = 0; i < count; i++) starts[i + 1] = starts[i] + sizes[i];
  Trapezoids trapezoids = trapezoids_create(
      backend, backend_duplicate(backend, starts, count + 1, sizeof *starts), count, cap);
  trapezoids.starts = starts;
  trapezoids.first_cells = on_host(backend, trapezoids.first_cells, count + 1, sizeof(int64_t));
  return trapezoids;
}

static void assert_cell(Cell cell, int64_t segment, int64_t row, int64_t column) {
  assert_int_equal(cell.segment, segment);
  assert_int_equal(cell.row, row);
  assert_int_equal(cell.column, column);
}

static void check_every_cell(Backend *backend, const uint32_t *sizes, int count, int64_t cap) {
  const Trapezoids trapezoids = trapezoids_of(backend, sizes, count, cap);
  int64_t number = 0;
  Cell walker = {0};
  for (int segment = 0; segment < count; segment++)
    for (int64_t row = 0; row < sizes[segment] && row < cap; row++)
      for (int64_t column = 0; column + row < sizes[segment]; column++, number++) {
        assert_true(number < trapezoids.cells);
        assert_cell(cell_at(&trapezoids, number), segment, row, column);
        if (number)
          next_cell(&trapezoids, &walker);
        else
          walker = cell_at(&trapezoids, 0);
        assert_cell(walker, segment, row, column);
      }
  assert_int_equal(trapezoids.cells, number);
}

static void every_cell_has_its_number(void **state) {
  (void)state;
  static const int64_t CAPS[] = {1, 2, 7, NO_HEIGHT_CAP};
  Backend backend;
  open_backend(&backend, 2);
  uint64_t seed = 1;
  for (int trial = 0; trial < 80; trial++) {
    uint32_t sizes[20];
    for (int i = 0; i < 20; i++)
      sizes[i] = test_uniform(&seed) < 0.4 ? 0 : (uint32_t)(30 * test_uniform(&seed));
    check_every_cell(&backend, sizes, trial / 4, CAPS[trial % 4]);
  }
  check_every_cell(&backend, (uint32_t[]){0, 0, 0}, 3, NO_HEIGHT_CAP);
  close_backend(&backend);
}

/* The inversion can only err where a row begins or ends. */
static void counts_pass_four_billion(void **state) {
  (void)state;
  const uint32_t sizes[] = {3, 0, 100000, INT32_MAX, 0, 5, 1500000000};
  Backend backend;
  open_backend(&backend, 2);
  for (int capped = 0; capped < 2; capped++) {
    const int64_t cap = capped ? 70000 : NO_HEIGHT_CAP;
    const Trapezoids trapezoids = trapezoids_of(&backend, sizes, 7, cap);
    int64_t first = 0;
    for (int segment = 0; segment < 7; segment++) {
      const int64_t size = sizes[segment];
      const int64_t height = size < cap ? size : cap;
      for (int64_t row = 0; row < height;
           row += 1 + (row < height - row ? row : height - row) / 500) {
        const int64_t begin = first + (size + size - row + 1) * row / 2;
        assert_cell(cell_at(&trapezoids, begin), segment, row, 0);
        assert_cell(cell_at(&trapezoids, begin + size - row - 1), segment, row, size - row - 1);
      }
      first += (size + size - height + 1) * height / 2;
    }
    assert_int_equal(trapezoids.cells, first);
    assert_true(first > (int64_t)1 << 40);
  }
  close_backend(&backend);
}

static void wide_pairs_are_sorted_too(void **state) {
  (void)state;
  Backend backend;
  open_backend(&backend, 2);
  PairKeys pairs = pair_keys_create(&backend, 4, 100000);
  uint64_t keys[4];
  uint32_t values[4];
  const PairKeys written = {keys, values, 4, pairs.bits};
  for (int i = 0; i < 4; i++) put_pair(&written, i, i % 2 ? 70000 : 99999, i ? 66000 : 99998, i);
  backend_upload(&backend, pairs.keys, keys, sizeof keys);
  backend_upload(&backend, pairs.values, values, sizeof values);
  const DistinctPairs found = sort_pairs(&backend, &pairs);
  assert_int_equal(found.count, 3);
  assert_memory_equal(on_host(&backend, found.rows, 3, 4), ((int32_t[]){70000, 99999, 99999}), 12);
  assert_memory_equal(on_host(&backend, found.columns, 3, 4), ((int32_t[]){66000, 66000, 99998}),
                      12);
  assert_memory_equal(on_host(&backend, found.starts, 4, 4), ((int32_t[]){0, 2, 3, 4}), 16);
  assert_memory_equal(on_host(&backend, pairs.values, 4, 4), ((int32_t[]){1, 3, 2, 0}), 16);
  close_backend(&backend);
}

enum { VIEWS = 40, POINTS = 150 };

static void check_graph(sheaf_solver *solver, int64_t cap, int64_t batch) {
  const Scene *scene = &solver->engine.scene;
  Backend *backend = scene->backend;
  const sheaf_arrays *arrays = sheaf_problem_arrays(solver->problem);
  bool sees[POINTS][VIEWS] = {0};
  for (int64_t i = 0; i < arrays->observation_count; i++)
    sees[arrays->observation_points[i]][arrays->observation_poses[i]] = true;
  const Visibility graph = visibility_in_batches(backend, &scene->layout, cap, batch);
  const int32_t *rows = on_host(backend, graph.rows, graph.edges, sizeof *rows);
  const int32_t *columns = on_host(backend, graph.columns, graph.edges, sizeof *columns);
  const uint32_t *shared = on_host(backend, graph.shared_points, graph.edges, sizeof *shared);
  int64_t edge = 0;
  for (int row = 0; row < VIEWS; row++)
    for (int column = 0; column <= row; column++) {
      uint32_t count = 0;
      for (int point = 0; point < POINTS; point++) {
        int apart = 0;
        for (int view = column; view < row; view++) apart += sees[point][scene->view_poses[view]];
        count += apart < cap && sees[point][scene->view_poses[row]] &&
                 sees[point][scene->view_poses[column]];
      }
      if (!count) continue;
      assert_true(edge < graph.edges);
      assert_int_equal(rows[edge], row);
      assert_int_equal(columns[edge], column);
      assert_int_equal(shared[edge++], count);
    }
  assert_int_equal(graph.edges, edge);
  visibility_release(backend, graph);
}

static void the_graph_counts_shared_points(void **state) {
  (void)state;
  for (int trial = 0; trial < 2; trial++) {
    sheaf_problem *problem = make_scene((SceneRecipe){
        .poses = VIEWS, .points = POINTS, .cameras = 30, .shortest = 1, .longest = trial ? 0 : 4});
    sheaf_solver *solver = make_solver(problem, "%s", "");
    check_graph(solver, NO_HEIGHT_CAP, 1 << 20);
    check_graph(solver, NO_HEIGHT_CAP, 333);
    check_graph(solver, 3, 100);
    sheaf_solver_free(solver);
    sheaf_problem_free(problem);
  }
}

static void a_point_seen_twice_counts_once(void **state) {
  (void)state;
  sheaf_problem *plain = make_scene((SceneRecipe){.poses = VIEWS, .points = POINTS, .longest = 6});
  sheaf_arrays arrays = *sheaf_problem_arrays(plain);
  int32_t poses[6 * POINTS];
  for (int64_t i = 0; i < arrays.observation_count; i++) poses[i] = arrays.observation_poses[i] / 4;
  arrays.observation_poses = poses;
  sheaf_problem *problem = NULL;
  assert_int_equal(sheaf_problem_create(&arrays, &problem, NULL), SHEAF_OK);
  sheaf_solver *solver = make_solver(problem, "%s", "");
  check_graph(solver, NO_HEIGHT_CAP, 500);
  sheaf_solver_free(solver);
  sheaf_problem_free(problem);
  sheaf_problem_free(plain);
}

int main(int argc, char **argv) {
  if (!use_backend(argc, argv)) return EXIT_SKIPPED;
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(every_cell_has_its_number),
      cmocka_unit_test(counts_pass_four_billion),
      cmocka_unit_test(wide_pairs_are_sorted_too),
      cmocka_unit_test(the_graph_counts_shared_points),
      cmocka_unit_test(a_point_seen_twice_counts_once),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
