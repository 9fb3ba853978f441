/* Times A'x for the views E and F of a problem's Jacobian on the GPU: by a stored transpose, by
 * cuSPARSE's transposed product and by the blocks, and says whether the bits repeat. */
#include "backend/cuda/sparse_product.h"
#include "jacobian/stored.h"
#include "minimizer/solver.h"

#include <stdio.h>
#include <string.h>

typedef enum Way { PLAIN, STORED, TRANSPOSED, PLAIN_BLOCKS, BLOCKS, REFRESH, WAY_COUNT } Way;
static const char *const WAYS[] = {"A x, cuSPARSE", "A'x, stored transpose", "A'x, cuSPARSE's own",
                                   "A x, blocks",   "A'x, blocks",           "refresh transpose"};
enum { REPEATS = 20 };

static void run(Backend *backend, const StoredPart *part, void *plan, Way way,
                SparseProduct product) {
  switch (way) {
  case PLAIN: csr_multiply(backend, &part->csr, product); break;
  case STORED: csr_multiply(backend, &part->transpose, product); break;
  case TRANSPOSED: cuda_sparse_product(backend, plan, product); break;
  case PLAIN_BLOCKS: block_view_multiply(backend, &part->blocks, product); break;
  case BLOCKS: block_view_multiply_transposed(backend, &part->blocks, product); break;
  default: csr_refresh(backend, &part->transpose);
  }
}

static void time_part(Backend *backend, const Stored *stored, const StoredPart *part) {
  const int64_t size = part->csr.rows > part->csr.columns ? part->csr.rows : part->csr.columns;
  const size_t real = backend_real_bytes(backend);
  void *plan = cuda_plan_sparse_product(backend, &part->csr, true);
  void *x = backend_zeros(backend, size, real);
  backend_copy(backend, x, stored->rows.residuals, part->csr.rows * real);
  const SparseProduct product = {x, backend_zeros(backend, size, real), false};
  void *results[2] = {backend_host(backend, size, real), backend_host(backend, size, real)};
  for (Way way = 0; way < WAY_COUNT; way++) {
    run(backend, part, plan, way, product);
    backend_download(backend, results[0], product.y, size * real);
    const int64_t start = backend_mark(backend);
    for (int i = 0; i < REPEATS; i++) run(backend, part, plan, way, product);
    const int64_t end = backend_mark(backend);
    backend_download(backend, results[1], product.y, size * real);
    backend_finish(backend);
    if (backend_failed(backend)) return;
    printf("fp%zu  %c  %-22s %9.4f ms  %s\n", 8 * real, part == &stored->E ? 'E' : 'F', WAYS[way],
           1e3 * backend_seconds(backend, start, end) / REPEATS,
           memcmp(results[0], results[1], size * real) ? "other bits" : "same bits");
  }
}

static sheaf_status time_precision(sheaf_problem *problem, const char *precision,
                                   sheaf_error *error) {
  const char *const settings[][2] = {
      {"backend", "cuda"}, {"jacobian", "csr"}, {"num_iterations", "1"}, {"precision", precision}};
  sheaf_options *options = NULL;
  sheaf_solver *solver = NULL;
  sheaf_status status = sheaf_options_create(&options, error);
  for (size_t i = 0; i < sizeof settings / sizeof *settings && !status; i++)
    status = sheaf_options_set(options, settings[i][0], settings[i][1], error);
  if (!status) status = sheaf_solver_create(problem, options, &solver, error);
  if (!status) status = sheaf_solver_solve(solver, error);
  if (!status) {
    Backend *backend = &solver->engine.backend;
    const Stored *stored = solver->engine.system.jacobian;
    time_part(backend, stored, &stored->E);
    time_part(backend, stored, &stored->F);
    status = backend_status(backend, error);
  }
  sheaf_solver_free(solver);
  sheaf_options_free(options);
  return status;
}

int main(int argc, char **argv) {
  if (argc != 2) {
    fprintf(stderr, "usage: %s PROBLEM\n", argv[0]);
    return 2;
  }
  sheaf_error error;
  sheaf_problem *problem = NULL;
  const bool failed = sheaf_problem_read(argv[1], &problem, &error) ||
                      time_precision(problem, "fp32", &error) ||
                      time_precision(problem, "fp64", &error);
  if (failed) fprintf(stderr, "%s\n", error.message);
  sheaf_problem_free(problem);
  return failed;
}
