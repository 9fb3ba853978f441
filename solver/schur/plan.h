/* How S is summed, and the kernels that plan it.
 *
 * Sums are first taken by pair of views, in terms of the views' steps. Those pairs are the first
 * blocks of the matrix. The blocks in the rows of shared intrinsics follow, and each adds up the
 * sums of its terms: the pairs of views that use those intrinsics. */
#pragma once

#include "schur/complement.h"
#include "schur/pair_keys.h"
#include "schur/track_pairs.h"

typedef struct __attribute__((aligned(16))) PairRun {
  int32_t views[2];    /* the row and the column */
  uint32_t begin, end; /* pairs of observations */
} PairRun;

struct ComplementPlan {
  /* By pair of observations, sorted by views. */
  int32_t *points;    /* ~point where an observation is paired with itself */
  uint32_t *slots[2]; /* NULL without a loss */

  int64_t view_pairs, runs;
  PairRun *run;
  uint32_t *first_runs; /* by pair of views, and one more; each has a run */
  void *sums;           /* Real: a square for each run, then for each block of a shared row */

  uint32_t *term_starts; /* by block of a shared row, and one more */
  uint32_t *terms;       /* twice the pair of views, plus 1 if it is transposed */
};

typedef struct ListPairs {
  TrackPairs tracks;
  BlockChoice choice;
  int64_t views;
  int64_t *first_kept; /* by lot; NULL where all are kept */
  PairKeys keys;       /* a mark for each view's diagonal block, then the pairs kept */
  ComplementPlan plan; /* under a loss, its arrays take the pairs, and the keys their places */
} ListPairs;
DECLARE_KERNEL(count_kept_pairs, ListPairs); /* by lot of cells */
DECLARE_KERNEL(mark_diagonal, ListPairs);    /* by view */
DECLARE_KERNEL(list_kept_pairs, ListPairs);  /* by lot of cells */

typedef struct PermutePairs {
  const uint32_t *order, *from;
  uint32_t *to;
} PermutePairs;
DECLARE_KERNEL(permute_pairs, PermutePairs);

typedef struct CutPairRuns {
  DistinctPairs view_pairs;
  ComplementPlan plan;
  int64_t run_length;
} CutPairRuns;
DECLARE_KERNEL(count_pair_runs, CutPairRuns); /* by pair of views */
DECLARE_KERNEL(cut_pair_runs, CutPairRuns);   /* by pair of views */

typedef struct ListTerms {
  DistinctPairs view_pairs;
  const int32_t *owners;
  BlockChoice choice;
  int64_t *first_terms; /* by pair of views */
  PairKeys keys;        /* without them the terms are counted */
} ListTerms;
DECLARE_KERNEL(list_terms, ListTerms); /* by pair of views */

typedef struct FormPass {
  ComplementPlan plan;
  BlockMatrix matrix;
  Blocks blocks;
  Linearization at;
  Whitening whitening; /* with it, store_block_row takes the diagonal blocks alone */
  const double *damping;
} FormPass;
DECLARE_PASS(sum_pair_run, FormPass);       /* by run */
DECLARE_PASS(fold_pair_runs, FormPass);     /* by pair of views and row */
DECLARE_PASS(sum_shared_terms, FormPass);   /* by block of a shared row, and intrinsic */
DECLARE_PASS(store_block_row, FormPass);    /* by block and row */
DECLARE_KERNEL(find_whitening, FormPass);   /* by diagonal block */
DECLARE_PASS(store_whitened_row, FormPass); /* by block and row */

/* NULL where the block's pose is its own step, or it has none. */
PORTABLE const double *pose_map(const Blocks *blocks, int64_t block) {
  if (!blocks->maps || block >= blocks->views) return NULL;
  return blocks->maps + block * POSE_SIZE * POSE_SIZE;
}
