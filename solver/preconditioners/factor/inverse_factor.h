/* The inverse X of a sparse matrix's Cholesky factor: A^-1 = X'X, which is two products and stays
 * positive semidefinite however X is rounded.
 *
 * A has square blocks, and couples a node of a forest only to its ancestors. Then so does X, and a
 * node's column of either is one block for each of its ancestors and itself. All nodes of one depth
 * are eliminated at once, the deepest first, so the launches follow the forest's height. */
#pragma once

#include "clustering/clustering.h"

/* For each node, a list of nodes, with `width` rows of as many short rows. */
typedef struct Strips {
  int64_t *starts; /* by node, and one more */
  int32_t *nodes;
  void *values; /* Real, or Bf16 */
} Strips;

/* A root's row is as long as its tree is large, so teams take rows in stretches. */
enum { STRETCH_BLOCKS = 256 };
typedef struct Stretches {
  int32_t count;
  int32_t *starts; /* by node, and one more: its first stretch */
  int32_t *nodes;  /* by stretch */
  double *sums;    /* by stretch: its part of the node's product */
} Stretches;

typedef struct InverseFactor {
  int32_t nodes, width, height;
  int64_t count; /* of blocks */
  bool is_bf16;
  int32_t *depths;

  /* The caller fills these two before each factorisation, which overwrites the blocks. */
  double *blocks; /* see block_of; each column by column */
  double *floors; /* by unknown: one whose pivot is not above this is dropped from the matrix */
  int *has_dropped;

  Strips columns, rows; /* of X; a column lists the ancestors from the root down */
  Stretches stretches;  /* of the rows */
  int32_t *owners;      /* by block: its column's node */
  int32_t *row_places;  /* by block: its place in its row's strip */
  int32_t *by_depth;    /* the nodes */
  int32_t *ranks;       /* by node: its place among those of its depth */
  int32_t *host_level_starts;
  Strips feeders; /* by node, ascending in depth: those whose elimination may change its column */
  double *pivots; /* by node: the inverse of its diagonal block's factor, row by row */
  double *panel;  /* the Cholesky factor's columns at the present depth */
  double *half;   /* X b */
} InverseFactor;

/* The block in the row of `ancestor` and the column of `node`. */
PORTABLE double *block_of(const InverseFactor *factor, int32_t ancestor, int32_t node) {
  return factor->blocks +
         (factor->columns.starts[node] + factor->depths[ancestor]) * factor->width * factor->width;
}

/* Entry (i, j) of A's block of two nodes, of which either may be the other's ancestor. */
PORTABLE void set_coupling(const InverseFactor *factor, int32_t row, int32_t column, int64_t i,
                           int64_t j, double entry) {
  if (factor->depths[row] <= factor->depths[column])
    block_of(factor, row, column)[j * factor->width + i] = entry;
  else
    block_of(factor, column, row)[i * factor->width + j] = entry;
}

/* `pattern` is where A is not zero, on the host. `width` is the blocks' of the scene, or one more.
 */
C_LINKAGE InverseFactor inverse_factor_create(Backend *backend, const Forest *forest, Pairs pattern,
                                              int width, bool is_bf16);
C_LINKAGE void inverse_factor_clear(Backend *backend, const InverseFactor *factor);
C_LINKAGE void inverse_factor_compute(Backend *backend, const InverseFactor *factor);
/* x = A^-1 b, with 0 for what was dropped. */
C_LINKAGE void inverse_factor_apply(Backend *backend, const InverseFactor *factor, const double *b,
                                    double *x);

typedef struct Elimination {
  InverseFactor factor;
  int32_t depth;
  const int32_t *nodes; /* of that depth */
} Elimination;
DECLARE_KERNEL(divide_by_pivots, Elimination); /* by node of the depth, ancestor or self, and row */
DECLARE_KERNEL(eliminate_depth, Elimination);  /* by node, lesser depth and row */
DECLARE_PASS(store_inverse, InverseFactor);    /* by entry of the blocks */

typedef struct StripProduct {
  Strips strips;
  Stretches stretches; /* without nodes where the strips are taken whole */
  int32_t width;
  bool is_bf16;
  const double *x;
  double *y;
} StripProduct;
DECLARE_PASS(multiply_strips, StripProduct); /* by strip or stretch, and row */
DECLARE_PASS(add_stretches, StripProduct);   /* by entry of y */
