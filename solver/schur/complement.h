/* The reduced camera matrix S, or a chosen part of it, formed on the back end.
 *
 * The pairs of observations of every point are sorted once by their views. A team then sums one
 * block over a run of pairs, recomputing the Jacobians from the scene's records, so forming S
 * needs no atomics and is the same for every kind of Jacobian. */
#pragma once

#include "scene/scene.h"
#include "schur/block_matrix.h"

/* Keeps the pairs of blocks that lie in one group, or in two linked ones. On the back end.
 *
 * Time and memory for forming follow the pairs kept. A block of shared intrinsics then sums over
 * the kept pairs of views alone, so without links the part is positive semidefinite, as S is. */
typedef struct BlockChoice {
  const int32_t *groups; /* by block, shared ones too; NULL keeps all of S */
  const uint64_t *links; /* ascending link_between() */
  int64_t link_count;
} BlockChoice;

PORTABLE uint64_t link_between(int32_t group, int32_t other) {
  return group > other ? (uint64_t)group << 32 | (uint32_t)other
                       : (uint64_t)other << 32 | (uint32_t)group;
}

typedef struct ComplementPlan ComplementPlan;

typedef struct Complement {
  BlockMatrix matrix; /* without the blocks' damping */
  ComplementPlan *plan;
} Complement;

/* That of the passes' type Real. */
static inline Storage real_storage(const Backend *backend) {
  return backend->variant & VARIANT_FP64 ? STORAGE_DOUBLE : STORAGE_FLOAT;
}

/* Builds the structure, which belongs to the back end. `choice` is not needed afterwards. */
C_LINKAGE Complement complement_create(const Scene *scene, BlockChoice choice, Storage storage);
/* Fills the values, after system_linearize. They depend on the points' damping. */
C_LINKAGE void complement_form(const Complement *self, const Scene *scene);

/* Bases in which the damped diagonal blocks are the identity. A block's unknowns are strongly
 * correlated, so bf16 keeps far more of S in these bases than in the blocks' own. */
typedef struct Whitening {
  double *roots; /* by block: a lower triangle G, with G G' the damped diagonal block */
  double *maps;  /* by block: a square, from sums by its view's step to its new basis */
} Whitening;

C_LINKAGE Whitening whitening_create(const Scene *scene);
/* As complement_form, but block (a, b) of `values` holds Ga^-1 S(a, b) Gb^-T. */
C_LINKAGE void complement_form_whitened(const Complement *self, const Scene *scene,
                                        const double *damping, Whitening whitening);
