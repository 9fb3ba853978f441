/* From the runs' partial sums, which are by the views' steps, to the blocks' unknowns. */
#pragma once

#include "jacobian/jacobian.h"

/* A partial sum of blocks is a triangle, then a vector for each other member of BlockSums. */
enum { SUMMED_VECTORS = 3 };
PORTABLE int block_sum_size(int width) { return triangle_size(width) + SUMMED_VECTORS * width; }
#ifdef KERNEL_VARIANT
enum { AT_RHS = TRIANGLE, AT_DIAGONAL = AT_RHS + WIDTH, AT_GRADIENT = AT_DIAGONAL + WIDTH };
enum { BLOCK_SUM_SIZE = AT_GRADIENT + WIDTH };
#endif

typedef struct ViewSums {
  Blocks blocks;
  const uint32_t *view_partials;
  void *partials; /* Real: `size` for each run */
  double *sums;   /* `size` for each block */
  int size;
  bool is_final; /* `sums` is the result, and needs only its scale */
  double *vector;
  BlockSums out;
  bool diagonal_from_block;
} ViewSums;

C_LINKAGE ViewSums view_sums_create(const Scene *scene);
/* Fills `sums` from the partial sums. */
C_LINKAGE void add_up_views(Backend *backend, const ViewSums *sums);
/* The partial sums are vectors. */
C_LINKAGE void collect_vector(Backend *backend, ViewSums sums, double *vector);
/* With maps, only sums of F'F give the diagonal. */
C_LINKAGE void collect_blocks(Backend *backend, ViewSums sums, bool eliminated, BlockSums out);

DECLARE_PASS(add_runs, ViewSums);         /* by view and number */
DECLARE_PASS(add_shared_views, ViewSums); /* by shared block and number */
DECLARE_PASS(map_vector, ViewSums);       /* by entry */
DECLARE_PASS(map_blocks, ViewSums);       /* by entry */
