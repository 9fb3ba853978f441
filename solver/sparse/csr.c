#include "backend/cuda/sparse_product.h"
#include "sparse/csr_kernels.h"

/* From this mean length on, a team takes each row. */
enum { LONG_ROW = 32 };

static void build_structure(Backend *backend, CsrBuild *build) {
  Csr *csr = &build->csr;
  const int64_t blocks = csr->lines.blocks;
  build->block_firsts = backend_allocate(backend, blocks + 1, sizeof(int64_t));
  count_csr_values(backend, blocks, build);
  csr->non_zeros = backend_scan(backend, build->block_firsts, blocks, sizeof(int64_t));
  csr->is_wide |= csr->non_zeros > INT32_MAX || csr->rows >= INT32_MAX || csr->columns > INT32_MAX;

  const size_t index_bytes = csr->is_wide ? sizeof(int64_t) : sizeof(int32_t);
  csr->starts = backend_zeros(backend, csr->rows + 1, index_bytes);
  csr->indices = backend_allocate(backend, csr->non_zeros, index_bytes);
  csr->places = backend_allocate(backend, csr->cells, sizeof *csr->places);
  build->copy_from = backend_allocate(backend, 1, sizeof *build->copy_from);
  place_csr_cells(backend, blocks, build);
  index_csr_cells(backend, csr->cells, build);
  int64_t copy_from = 0;
  backend_download(backend, &copy_from, build->copy_from, sizeof copy_from);
  backend_release(backend, build->copy_from);
  backend_release(backend, build->block_firsts);
  if (copy_from < 0 || backend_failed(backend)) return;
  backend_release(backend, csr->places);
  csr->places = NULL;
  csr->source = (const char *)csr->source + copy_from * build->value_bytes;
}

Csr csr_create(Backend *backend, const BlockView *view, int flags) {
  const bool is_transpose = flags & CSR_TRANSPOSE;
  const SparseLines *lines = is_transpose ? &view->columns : &view->rows;
  CsrBuild build = {.csr = {.rows = lines->size,
                            .columns = is_transpose ? view->rows.size : view->columns.size,
                            .is_transpose = is_transpose,
                            .is_wide = flags & CSR_WIDE,
                            .values.is_bf16 = view->values.is_bf16,
                            .lines = *lines,
                            .cells = view->cells,
                            .source = view->values.data},
                    .value_bytes = sparse_value_bytes(backend, view->values.is_bf16)};
  build_structure(backend, &build);
  Csr *csr = &build.csr;
  csr->values.data = backend_zeros(backend, csr->non_zeros, build.value_bytes);
  /* With a bf16 matrix cuSPARSE wants x in bf16 too, and the product would not be linear. Past
   * 2^31 non-zeros its reproducible algorithm fails with an internal error (CUDA 13.0). */
  if (backend_is_device(backend) && csr->non_zeros && csr->non_zeros <= INT32_MAX &&
      !csr->values.is_bf16)
    csr->plan = cuda_plan_sparse_product(backend, csr, false);
  return *csr;
}

void csr_refresh(Backend *backend, const Csr *csr) {
  const size_t bytes = sparse_value_bytes(backend, csr->values.is_bf16);
  if (csr->places)
    permute_csr_values(backend, csr->cells, &(CsrBuild){.csr = *csr, .value_bytes = bytes});
  else
    backend_copy(backend, csr->values.data, csr->source, csr->non_zeros * bytes);
}

void csr_multiply(Backend *backend, const Csr *csr, SparseProduct product) {
  const CsrProduct pass = {*csr, product};
  if (csr->plan)
    cuda_sparse_product(backend, csr->plan, product);
  else if (csr->non_zeros >= LONG_ROW * csr->rows)
    multiply_long_csr_rows(backend, csr->rows, &pass);
  else
    multiply_short_csr_rows(backend, csr->rows, &pass);
}
