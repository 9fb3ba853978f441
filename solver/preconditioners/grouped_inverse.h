/* Block Jacobi by batched inversion: the blocks are grouped by their number of free entries, and
 * each group is one call of the library. */
#pragma once

#include "algebra/batch_inverse.h"
#include "preconditioners/block_diagonal.h"

enum { MOST_BLOCK_ENTRIES = POSE_SIZE + MAX_INTRINSICS };

typedef struct GroupMember {
  int32_t block, dimension;
  uint8_t entries[MOST_BLOCK_ENTRIES]; /* the free ones */
} GroupMember;

typedef struct GroupedInverse {
  int64_t group_starts[MOST_BLOCK_ENTRIES + 2]; /* by dimension: its first member */
  int32_t width;
  GroupMember *members;
  double *room; /* two squares for each member */
  InverseBatch all;

  const double *blocks, *damping;
  BlockFactors factors;
  bool is_double;
  Report *report;
} GroupedInverse;

C_LINKAGE GroupedInverse grouped_inverse_create(const System *system);
/* As block_factors_update. A block without a positive definite inverse is replaced by its
 * diagonal, and reported. */
C_LINKAGE void grouped_inverse_update(GroupedInverse *self, BlockFactors factors,
                                      const System *system, const double *blocks);

DECLARE_KERNEL(gather_member, GroupedInverse);  /* by member */
DECLARE_KERNEL(factor_inverse, GroupedInverse); /* by member */
