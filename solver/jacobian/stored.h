/* The Jacobian that is stored: a block-sparse matrix [E F] with a row block for each observation,
 * in the order of the points, and under `jacobian = csr` its two views in CSR as well.
 *
 * F is by the views' steps, so sharing, holding and scaling stay in the map of scene/blocks.h. All
 * of E's values come before F's, and so each view has the layout of CSR. */
#pragma once

#include "jacobian/view_sums.h"
#include "sparse/csr.h"

/* What the kernels work on. The void pointers are to Real. */
typedef struct StoredRows {
  int64_t count;
  uint32_t *points, *entries; /* by observation; see layout/layout.h */
  SparseValues values;
  void *residuals, *row_vector; /* a pair by observation */
  void *row_weights;            /* by observation: I - E C^-1 E', 2 x 2 */
  void *point_vector;           /* three by point */
  void *view_vector, *view_gradient;
} StoredRows;

typedef struct StoredPart {
  BlockView blocks;
  Csr csr, transpose;
} StoredPart;

typedef struct Stored {
  Scene *scene;
  Phases *phases;
  bool uses_csr;
  StoredRows rows;
  StoredPart E, F;
  ViewSums sums;                          /* with one partial sum for each view */
  void *rounded_points, *rounded_factors; /* under bf16: as the scene's, but of the rounded E */
} Stored;

enum { E_CELL_SIZE = 2 * 3 };

PORTABLE int64_t stored_e_at(int64_t row) { return row * E_CELL_SIZE; }
PORTABLE int64_t stored_f_at(const StoredRows *rows, int64_t row, int width) {
  return stored_e_at(rows->count) + row * 2 * width;
}

/* JacobianKind's `create`. */
C_LINKAGE void *stored_create(Scene *scene, const Settings *settings, Phases *phases);

typedef struct StoredPass {
  StoredRows rows;
  Layout layout;
  Linearization at;
  Linearization damped; /* the same, but with the points' records that suit the stored E */
  Blocks blocks;
  BlockSparse matrix;
  const uint32_t *point_rows; /* by point, and one more: its first observation */
  NormalProduct product;
  void *view_sums;
  bool eliminated;
} StoredPass;

DECLARE_KERNEL(describe_stored_rows, StoredPass);    /* by observation, and one more */
DECLARE_KERNEL(describe_stored_columns, StoredPass); /* by point and view, and one more */

DECLARE_PASS(fill_stored_rows, StoredPass);    /* by team of observations */
DECLARE_PASS(sum_stored_normals, StoredPass);  /* by point */
DECLARE_PASS(reduce_stored_rows, StoredPass);  /* by observation */
DECLARE_PASS(pack_stored_sums, StoredPass);    /* by view and entry */
DECLARE_PASS(read_stored_views, StoredPass);   /* by view and entry */
DECLARE_PASS(solve_stored_points, StoredPass); /* by point */
DECLARE_PASS(read_stored_points, StoredPass);  /* by point */
DECLARE_PASS(write_stored_points, StoredPass); /* by point */
