/* Running out of memory, on the host and on the back end. */
#include "minimizer/solver.h"
#include "support/allocation_faults.h"
#include "support/scenes.h"
#include "support/testing.h"

#include <string.h>

static const char *const CONFIGURATIONS[] = {
    "trace=true loss=huber",
    "preset=ceres preconditioner=schur_power_series_expansion",
    "linear_solver=power_series jacobian=blocks",
    "linear_solver=cgnr preconditioner=subset jacobian=csr",
    "linear_solver=cgnr precision=bf16",
    "linear_solver=dense_schur",
    "linear_solver=sparse_schur",
    "explicit_schur_complement=true",
    "preconditioner=cluster_tridiagonal",
    "preconditioner=cluster_jacobi visibility_clustering=single_linkage",
    "preconditioner=two_grid",
};

typedef struct Job {
  sheaf_problem *problem;
  sheaf_options *options;
} Job;

static sheaf_status attempt(void *user, sheaf_error *error) {
  const Job *job = user;
  sheaf_solver *solver = NULL;
  sheaf_status status = sheaf_solver_create(job->problem, job->options, &solver, error);
  if (status == SHEAF_OK) status = sheaf_solver_solve(solver, error);
  sheaf_solver_free(solver);
  return status;
}

/* Every allocation on a device has a record on the host, so this fails each of those too. */
static void every_allocation_may_fail(void **state) {
  (void)state;
  for (size_t i = 0; i < sizeof CONFIGURATIONS / sizeof *CONFIGURATIONS; i++) {
    Job job = {make_scene((SceneRecipe){
                   .poses = 5, .points = 20, .cameras = 3, .noise = 1, .disturbance = 1}),
               make_options("num_iterations=1 %s", CONFIGURATIONS[i])};
    assert_int_equal(attempt(&job, NULL), SHEAF_OK);
    assert_true(fail_each_allocation(attempt, &job) > 40);
    sheaf_options_free(job.options);
    sheaf_problem_free(job.problem);
  }
}

static void allocations_may_fail_during_the_upload(void **state) {
  (void)state;
  if (!uses_gpu()) skip();
  Job job = {make_scene((SceneRecipe){.poses = 12, .points = 40000, .noise = 1}),
             make_options("num_iterations=0")};
  sheaf_solver *solver = make_solver(job.problem, "num_iterations=0");
  assert_non_null(solver->engine.backend.stages);
  sheaf_solver_free(solver);
  assert_true(fail_each_allocation(attempt, &job) > 40);
  sheaf_options_free(job.options);
  sheaf_problem_free(job.problem);
}

static void too_much_is_refused_with_the_amount(void **state) {
  (void)state;
  sheaf_problem *problem = make_scene((SceneRecipe){.poses = 3, .points = 5});
  for (int is_foreseen = 0; is_foreseen < 2; is_foreseen++) {
    sheaf_solver *solver = make_solver(problem, "precision=auto");
    Backend *backend = &solver->engine.backend;
    if (is_foreseen)
      backend_require(backend, 5e18);
    else
      assert_null(backend_allocate(backend, 5000000000, 1000000000));
    sheaf_error error;
    assert_int_equal(sheaf_solver_solve(solver, &error), SHEAF_OUT_OF_MEMORY);
    assert_contains(error.message, " MB");
    assert_contains(error.message, "jacobian recompute");
    sheaf_solver_free(solver);
  }
  sheaf_problem_free(problem);
}

/* Each piece is filled with its number, so one that overlaps another spoils it. */
static void pieces_of_the_reserve_stay_apart(void **state) {
  (void)state;
  enum { PIECES = 12, MOST_BYTES = 3000, RESERVE = 16000 };
  sheaf_problem *problem = make_scene((SceneRecipe){.poses = 3, .points = 5});
  sheaf_solver *solver = make_solver(problem, "precision=auto");
  Backend *backend = &solver->engine.backend;
  backend_reserve(backend, RESERVE);
  const size_t held = backend->bytes;
  char *pieces[PIECES] = {NULL};
  size_t sizes[PIECES] = {0};
  int inside = 0, outside = 0;
  uint64_t random = 1;
  for (int round = 0; round < 300; round++) {
    const int i = (int)(PIECES * test_uniform(&random));
    char expected[MOST_BYTES], actual[MOST_BYTES];
    memset(expected, i, sizeof expected);
    backend_download(backend, actual, pieces[i], sizes[i]);
    assert_memory_equal(actual, expected, sizes[i]);
    backend_release(backend, pieces[i]);
    sizes[i] = (size_t)(MOST_BYTES * test_uniform(&random));
    pieces[i] = backend_duplicate(backend, expected, 1, sizes[i]);
    const bool is_inside = backend->reserve <= pieces[i] && pieces[i] < backend->reserve_end;
    assert_true(!is_inside || pieces[i] + sizes[i] <= backend->reserve_end);
    inside += is_inside;
    outside += !is_inside;
  }
  assert_true(inside > 150 && outside > 0);
  for (int i = 0; i < PIECES; i++) backend_release(backend, pieces[i]);
  assert_int_equal(backend->bytes, held);
  assert_false(backend_failed(backend));
  sheaf_solver_free(solver);
  sheaf_problem_free(problem);
}

static void a_reserve_is_replaced_only_when_it_lacks_the_room(void **state) {
  (void)state;
  Backend backend;
  backend_open(&backend, uses_gpu() ? 0 : -1, 0, 1);
  backend_reserve(&backend, 16000);
  const int32_t *kept = backend_duplicate(&backend, &(int32_t){77}, 1, sizeof *kept);
  for (size_t room = 8000; room <= 32000; room *= 4) {
    const size_t before = backend.bytes;
    backend_reserve(&backend, room);
    assert_int_equal(backend.bytes > before, room > 16000);
    const size_t reserved = backend.bytes;
    backend_release(&backend, backend_zeros(&backend, 1, room - 1000));
    assert_int_equal(backend.peak_bytes, reserved);
  }
  int32_t value = 0;
  backend_download(&backend, &value, kept, sizeof value);
  assert_int_equal(value, 77);
  backend_close(&backend);
}

static size_t nothing_available(Backend *backend) { return (void)backend, 0; }

static void work_that_may_fit_in_the_reserve_is_not_refused(void **state) {
  (void)state;
  Backend backend;
  backend_open(&backend, uses_gpu() ? 0 : -1, 0, 1);
  backend_reserve(&backend, 400000000);
  BackendOperations full = *backend.operations;
  full.available = nothing_available;
  backend.operations = &full;
  backend_require(&backend, 3e8);
  assert_false(backend_failed(&backend));
  backend_require(&backend, 5e8);
  assert_int_equal(backend.failure.status, SHEAF_OUT_OF_MEMORY);
  backend_close(&backend);
}

int main(int argc, char **argv) {
  if (!use_backend(argc, argv)) return EXIT_SKIPPED;
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(too_much_is_refused_with_the_amount),
      cmocka_unit_test(pieces_of_the_reserve_stay_apart),
      cmocka_unit_test(a_reserve_is_replaced_only_when_it_lacks_the_room),
      cmocka_unit_test(work_that_may_fit_in_the_reserve_is_not_refused),
      cmocka_unit_test(every_allocation_may_fail),
      cmocka_unit_test(allocations_may_fail_during_the_upload)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
