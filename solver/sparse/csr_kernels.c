#include "sparse/csr_kernels.h"
#include "backend/kernel.h"

/* A cell as the CSR matrix sees it, with the steps between its values in the source. */
typedef struct CsrCell {
  int64_t rows, columns;
  int64_t row_step, column_step;
} CsrCell;

DEVICE CsrCell csr_cell(const Csr *csr, SparseCell cell) {
  const CsrCell plain = {cell.rows, cell.columns, cell.columns, 1};
  const CsrCell turned = {cell.columns, cell.rows, 1, cell.columns};
  return csr->is_transpose ? turned : plain;
}

DEVICE void set_csr_index(const Csr *csr, void *array, int64_t at, int64_t value) {
  if (csr->is_wide)
    ((int64_t *)array)[at] = value;
  else
    ((int32_t *)array)[at] = (int32_t)value;
}

KERNEL(count_csr_values, ITEMS) {
  const SparseLines *lines = &args->csr.lines;
  int64_t count = 0;
  for (int64_t k = lines->starts[index]; k < lines->starts[index + 1]; k++)
    count += (int64_t)lines->cells[k].rows * lines->cells[k].columns;
  args->block_firsts[index] = count;
}

KERNEL(place_csr_cells, ITEMS) {
  const Csr *csr = &args->csr;
  const SparseLines *lines = &csr->lines;
  const int64_t row = lines->positions[index];
  const int64_t rows = lines->positions[index + 1] - row;
  CsrPlace place = {args->block_firsts[index], 0};
  place.stride = (args->block_firsts[index + 1] - place.first) / rows;
  for (int64_t i = 1; i <= rows; i++)
    set_csr_index(csr, csr->starts, row + i, place.first + i * place.stride);
  for (int64_t k = lines->starts[index]; k < lines->starts[index + 1]; k++) {
    csr->places[k] = place;
    place.first += csr_cell(csr, lines->cells[k]).columns;
  }
}

SUMMING_KERNEL(index_csr_cells, ITEMS) {
  const Csr *csr = &args->csr;
  const SparseCell cell = csr->lines.cells[index];
  const CsrCell shape = csr_cell(csr, cell);
  const CsrPlace place = csr->places[index];
  for (int64_t i = 0; i < shape.rows; i++)
    for (int64_t j = 0; j < shape.columns; j++)
      set_csr_index(csr, csr->indices, place.first + i * place.stride + j, cell.position + j);
  const bool agrees = cell.values == csr->lines.cells[0].values + place.first &&
                      (shape.rows == 1 || shape.row_step == place.stride) &&
                      (shape.columns == 1 || shape.column_step == 1);
  totals->sum[0] += !agrees;
}

FINISH(index_csr_cells) {
  const int64_t first = args->csr.cells ? args->csr.lines.cells[0].values : 0;
  *args->copy_from = totals->sum[0] > 0 ? -1 : first;
}

KERNEL(permute_csr_values, ITEMS) {
  const Csr *csr = &args->csr;
  const SparseCell cell = csr->lines.cells[index];
  const CsrCell shape = csr_cell(csr, cell);
  const CsrPlace place = csr->places[index];
  for (int64_t i = 0; i < shape.rows; i++)
    for (int64_t j = 0; j < shape.columns; j++) {
      const int64_t from = cell.values + i * shape.row_step + j * shape.column_step;
      const int64_t to = place.first + i * place.stride + j;
      if (args->value_bytes == sizeof(double))
        ((double *)csr->values.data)[to] = ((const double *)csr->source)[from];
      else if (args->value_bytes == sizeof(float))
        ((float *)csr->values.data)[to] = ((const float *)csr->source)[from];
      else
        ((Bf16 *)csr->values.data)[to] = ((const Bf16 *)csr->source)[from];
    }
}
