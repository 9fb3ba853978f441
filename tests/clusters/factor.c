/* The sparse inverse factor against a dense inverse, on random matrices. */
#include "preconditioners/factor/inverse_factor.h"
#include "support/dense.h"
#include "support/scenes.h"
#include "support/testing.h"

enum { NODES = 24, MOST_NODES = STRETCH_BLOCKS + 40, EMPTY_UNKNOWN = 31 };

typedef struct Subject {
  Backend backend;
  InverseFactor factor;
} Subject;

static void apply(void *owner, const double *b, double *x) {
  Subject *subject = owner;
  inverse_factor_apply(&subject->backend, &subject->factor, b, x);
}

/* Diagonally dominant, with blocks between some nodes up to `reach` apart. */
static Matrix random_matrix(int nodes, int width, int reach, uint64_t seed, Pairs *pattern) {
  static int32_t rows[MOST_NODES * NODES], columns[MOST_NODES * NODES];
  const Matrix A = identity_matrix((int64_t)nodes * width);
  *pattern = (Pairs){0, rows, columns};
  for (int32_t a = 0; a < nodes; a++)
    for (int32_t b = 0; b <= a; b++) {
      if (a != b && (a - b > reach || test_uniform(&seed) < 0.3)) continue;
      rows[pattern->count] = a, columns[pattern->count++] = b;
      for (int i = a * width; i < (a + 1) * width; i++)
        for (int j = b * width; j < (b + 1) * width && j < i; j++) {
          const double entry = i == EMPTY_UNKNOWN || j == EMPTY_UNKNOWN ? 0 : test_normal(&seed);
          ENTRY(A, i, j) = ENTRY(A, j, i) = entry;
          ENTRY(A, i, i) += fabs(entry);
          ENTRY(A, j, j) += fabs(entry);
        }
    }
  return A;
}

static void fill_blocks(Subject *subject, const Forest *forest, Matrix A) {
  const int width = subject->factor.width;
  const Matrix blocks = zero_matrix(subject->factor.count, (int64_t)width * width);
  int64_t start = 0;
  for (int32_t node = 0; node < forest->nodes; start += forest->depths[node++] + 1)
    for (int32_t above = node; above != NO_PARENT; above = forest->parents[above])
      for (int i = 0; i < width * width; i++)
        ENTRY(blocks, start + forest->depths[above], i) =
            ENTRY(A, above * width + i % width, node * width + i / width);
  backend_upload(&subject->backend, subject->factor.blocks, blocks.values,
                 blocks.rows * blocks.columns * sizeof(double));
}

/* Opens the subject's back end, and factorises A there. */
static void factorise(Subject *subject, int variant, int width, bool is_bf16, Matrix A,
                      Pairs pattern) {
  Backend *backend = &subject->backend;
  backend_open(backend, uses_gpu() ? 0 : -1, variant, 1);
  const Graph graph = graph_of_pairs(backend, (int32_t)(A.rows / width), pattern, NULL);
  const Forest forest = dissect(backend, &graph);
  subject->factor = inverse_factor_create(backend, &forest, pattern, width, is_bf16);
  fill_blocks(subject, &forest, A);
  inverse_factor_compute(backend, &subject->factor);
}

static void check_factor(int variant, int width, bool is_bf16, int reach, bool drops) {
  Subject subject;
  Backend *backend = &subject.backend;
  Pairs pattern;
  const Matrix A = random_matrix(NODES, width, reach, width + reach, &pattern);
  const Matrix expected = inverse(A);
  const Matrix weights = plus(expected, 0, expected);
  if (drops)
    ENTRY(A, EMPTY_UNKNOWN, EMPTY_UNKNOWN) = ENTRY(expected, EMPTY_UNKNOWN, EMPTY_UNKNOWN) = 0;
  factorise(&subject, variant, width, is_bf16, A, pattern);
  assert_near(scaled_distance(matrix_of(backend, A.rows, apply, &subject), expected, weights), 0,
              variant & VARIANT_FP64 ? 1e-13
              : is_bf16              ? 2e-2
                                     : 1e-6);
  int has_dropped = 0;
  backend_download(backend, &has_dropped, subject.factor.has_dropped, sizeof has_dropped);
  assert_int_equal(has_dropped, drops);
  backend_close(backend);
  free_matrices();
}

static void the_factor_inverts_the_matrix(void **state) {
  (void)state;
  for (int variant = 0; variant < VARIANT_COUNT; variant++) {
    const int width = POSE_SIZE + (variant & VARIANT_GENERAL ? MAX_INTRINSICS : NARROW_LENS);
    check_factor(variant, width, false, 1, false);
    check_factor(variant, width + 1, false, 3, true);
  }
  check_factor(VARIANT_FP64, POSE_SIZE + NARROW_LENS, false, NODES, false);
  check_factor(VARIANT_FP64, POSE_SIZE + NARROW_LENS, false, 0, true);
  check_factor(0, POSE_SIZE + NARROW_LENS, true, 2, false);
}

/* The root's row has more blocks than one stretch. */
static void check_large_tree(int variant, int width, bool is_bf16, double tolerance) {
  Subject subject;
  Backend *backend = &subject.backend;
  Pairs pattern;
  const Matrix A = random_matrix(MOST_NODES, width, 5, 1, &pattern);
  factorise(&subject, variant, width, is_bf16, A, pattern);
  assert_true(subject.factor.stretches.count > MOST_NODES);
  const Matrix expected = zero_matrix(A.rows, 1);
  uint64_t seed = 2;
  for (int64_t i = 0; i < A.rows; i++) ENTRY(expected, i, 0) = test_normal(&seed);
  double *x = backend_allocate(backend, A.rows, sizeof *x);
  apply(&subject, backend_duplicate(backend, times(A, expected).values, A.rows, sizeof *x), x);
  assert_near(relative_distance(downloaded(backend, x, A.rows), expected), 0, tolerance);
  backend_close(backend);
  free_matrices();
}

static void a_large_tree_solves_its_system(void **state) {
  (void)state;
  check_large_tree(VARIANT_FP64, POSE_SIZE + NARROW_LENS + 1, false, 1e-13);
  check_large_tree(VARIANT_GENERAL, POSE_SIZE + MAX_INTRINSICS + 1, false, 1e-6);
  check_large_tree(0, POSE_SIZE + NARROW_LENS, true, 1e-2);
}

int main(int argc, char **argv) {
  if (!use_backend(argc, argv)) return EXIT_SKIPPED;
  const struct CMUnitTest tests[] = {cmocka_unit_test(the_factor_inverts_the_matrix),
                                     cmocka_unit_test(a_large_tree_solves_its_system)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
