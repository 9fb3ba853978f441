/* The Jacobian J = [F E], by the blocks' unknowns and by the points, however it is kept.
 *
 * With C = E'E + damping for the points, S = F'F - F'E C^-1 E'F is the reduced camera matrix,
 * before the cameras' damping. Vectors are doubles on the back end, laid out as scene/blocks.h
 * says. */
#pragma once

#include "minimizer/phases.h"
#include "scene/scene.h"

/* Any member may be NULL. */
typedef struct BlockSums {
  double *blocks;   /* the diagonal blocks of S, or of F'F; a lower triangle each */
  double *rhs;      /* -F'(r - E C^-1 g), or -F'r */
  double *diagonal; /* of F'F */
  double *gradient; /* F'r */
} BlockSums;

/* y = J'J x over all unknowns. The points' parts go coordinate by coordinate, `layout.points`
 * apart, and their columns are scaled by `point_scale`. */
typedef struct NormalProduct {
  const double *x, *point_x;
  double *y, *point_y;
  const double *point_scale;
} NormalProduct;

typedef struct JacobianKind {
  /* Builds the structure. The result belongs to the back end, and is `self` below. */
  void *(*create)(Scene *scene, const Settings *settings, Phases *phases);
  /* After the parameters have moved, or the scale has changed. Brings the scene's records up to
   * date, as scene_damp_points does. */
  void (*refresh)(void *self, double lambda, bool moved);
  /* The first of each pair in BlockSums if `eliminated`, which must come before any product. Pairs
   * of different observations add nothing to the blocks. */
  void (*sum_blocks)(void *self, bool eliminated, BlockSums sums);
  /* y = S x */
  void (*schur_product)(void *self, const double *x, double *y);
  /* Leaves C^-1 E'F x in the points' records. */
  void (*eliminate)(void *self, const double *x);
  void (*normal_product)(void *self, NormalProduct product);
} JacobianKind;

C_LINKAGE const JacobianKind recompute_jacobian, stored_jacobian;

/* For a kind's `refresh`: brings the views' and the points' records up to date. */
C_LINKAGE void refresh_records(Scene *scene, Phases *phases, double lambda, bool moved);
