/* The stored Jacobian's values and products. */
#include "jacobian/stored.h"

static StoredPass pass_of(const Stored *self) {
  const Scene *scene = self->scene;
  StoredPass pass = {.rows = self->rows,
                     .layout = scene->layout,
                     .at = scene->at,
                     .damped = scene->at,
                     .blocks = scene->blocks,
                     .point_rows = self->E.blocks.columns.starts,
                     .view_sums = self->sums.partials};
  if (self->rounded_points) {
    pass.damped.points = self->rounded_points;
    pass.damped.factors = self->rounded_factors;
  }
  return pass;
}

/* Under `trace`, products with E count as the pass by point, and those with F as that by view. */
static Phase enter_product(const Stored *self, const StoredPart *part) {
  const Backend *backend = self->scene->backend;
  const BlockView *view = &part->blocks;
  const double values = (double)view->rows.size * view->columns.thickest;
  const double indices = self->uses_csr ? values * (part->csr.is_wide ? 8 : 4)
                                        : (double)view->cells * sizeof(SparseCell);
  const Phase outer = self->phases->current;
  phase_detail(self->phases, part == &self->E ? PHASE_POINT_PASS : PHASE_VIEW_PASS,
               values * (double)sparse_value_bytes(backend, view->values.is_bf16) + indices +
                   (double)(view->rows.size + view->columns.size) *
                       (double)backend_real_bytes(backend));
  return outer;
}

/* The row vector becomes A x, or gains it. */
static void multiply(const Stored *self, const StoredPart *part, const void *x, bool adds) {
  const SparseProduct product = {x, self->rows.row_vector, adds};
  const Phase outer = enter_product(self, part);
  if (self->uses_csr)
    csr_multiply(self->scene->backend, &part->csr, product);
  else
    block_view_multiply(self->scene->backend, &part->blocks, product);
  phase_detail(self->phases, outer, 0);
}

static void multiply_transposed(const Stored *self, const StoredPart *part, const void *x,
                                void *y) {
  const SparseProduct product = {x, y, false};
  const Phase outer = enter_product(self, part);
  if (self->uses_csr)
    csr_multiply(self->scene->backend, &part->transpose, product);
  else
    block_view_multiply_transposed(self->scene->backend, &part->blocks, product);
  phase_detail(self->phases, outer, 0);
}

static void fill(const Stored *self) {
  Backend *backend = self->scene->backend;
  const StoredPass pass = pass_of(self);
  fill_stored_rows(backend, (self->rows.count + backend->lanes - 1) / backend->lanes, &pass);
  if (!self->uses_csr) return;
  const Csr *copies[] = {&self->E.csr, &self->E.transpose, &self->F.csr, &self->F.transpose};
  for (size_t i = 0; i < 4; i++) csr_refresh(backend, copies[i]);
}

/* S is positive definite only if C comes from the very E that the products use. Every evaluation
 * overwrites C, so this is also due after a rejected step. The scene keeps its own factors, for
 * those who form parts of S from its records. */
static void damp_rounded_points(const Stored *self, double lambda) {
  const StoredPass pass = pass_of(self);
  Scene rounded = *self->scene;
  rounded.at = pass.damped;
  sum_stored_normals(rounded.backend, rounded.layout.points, &pass);
  scene_damp_points(&rounded, lambda);
}

static void refresh(void *state, double lambda, bool moved) {
  const Stored *self = state;
  refresh_records(self->scene, self->phases, lambda, moved);
  if (moved) fill(self);
  if (self->rows.values.is_bf16) damp_rounded_points(self, lambda);
}

static void sum_blocks_once(const Stored *self, bool eliminated, BlockSums sums) {
  const Scene *scene = self->scene;
  Backend *backend = scene->backend;
  const StoredRows *rows = &self->rows;
  StoredPass pass = pass_of(self);
  pass.eliminated = eliminated;
  if (eliminated) {
    reduce_stored_rows(backend, rows->count, &pass);
    multiply_transposed(self, &self->F, rows->row_vector, rows->view_vector);
  }
  if (sums.gradient || (sums.rhs && !eliminated))
    multiply_transposed(self, &self->F, rows->residuals, rows->view_gradient);
  block_view_diagonal(backend, &self->F.blocks, eliminated ? rows->row_weights : NULL,
                      self->sums.partials, block_sum_size(scene->blocks.width));
  pack_stored_sums(backend, self->F.blocks.columns.size, &pass);
  collect_blocks(backend, self->sums, eliminated, sums);
}

static void sum_blocks(void *state, bool eliminated, BlockSums sums) {
  if (eliminated && sums.diagonal) {
    sum_blocks_once(state, false, (BlockSums){.diagonal = sums.diagonal});
    sums.diagonal = NULL;
  }
  sum_blocks_once(state, eliminated, sums);
}

/* The row vector becomes F x. */
static void multiply_by_views(const Stored *self, const double *x) {
  StoredPass pass = pass_of(self);
  pass.product.x = x;
  read_stored_views(self->scene->backend, self->F.blocks.columns.size, &pass);
  multiply(self, &self->F, self->rows.view_vector, false);
}

/* Adds E times the point vector to the row vector; y is F' times that. */
static void finish_product(const Stored *self, double *y) {
  multiply(self, &self->E, self->rows.point_vector, true);
  multiply_transposed(self, &self->F, self->rows.row_vector, self->rows.view_vector);
  ViewSums sums = self->sums;
  sums.partials = self->rows.view_vector;
  collect_vector(self->scene->backend, sums, y);
}

/* Leaves C^-1 E'F x in the points' records, and its negative in the point vector. */
static void eliminate(void *state, const double *x) {
  const Stored *self = state;
  const StoredPass pass = pass_of(self);
  multiply_by_views(self, x);
  multiply_transposed(self, &self->E, self->rows.row_vector, self->rows.point_vector);
  solve_stored_points(self->scene->backend, self->scene->layout.points, &pass);
}

static void schur_product(void *state, const double *x, double *y) {
  eliminate(state, x);
  finish_product(state, y);
}

static void normal_product(void *state, NormalProduct product) {
  const Stored *self = state;
  Backend *backend = self->scene->backend;
  StoredPass pass = pass_of(self);
  pass.product = product;
  multiply_by_views(self, product.x);
  read_stored_points(backend, pass.layout.points, &pass);
  finish_product(self, product.y);
  multiply_transposed(self, &self->E, self->rows.row_vector, self->rows.point_vector);
  write_stored_points(backend, pass.layout.points, &pass);
}

const JacobianKind stored_jacobian = {stored_create, refresh,   sum_blocks,
                                      schur_product, eliminate, normal_product};
