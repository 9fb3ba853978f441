/* The coarse space P of two_grid, and the matrix P'(S + damping) P.
 *
 * An aggregate of views has the modes: three turns, three shifts and a scaling about one of its
 * centres, then a common change of each intrinsic. Moving its views by a similarity is the same as
 * moving the points by the inverse, so F P = [E G, K] for an observation, where G is the points'
 * motion and K the derivative by the intrinsics. All that the coarse matrix needs of a sighting is
 * therefore the Gram matrix of [E K], which does not depend on the damping. It is summed in doubles
 * and gives C too, so the coarse matrix is a true Schur complement in every precision. */
#pragma once

#include "linear/system.h"
#include "preconditioners/coarse/sightings.h"
#include "preconditioners/factor/inverse_factor.h"

enum { SIMILARITY_MODES = 7, LENS_WEIGHT_RECORD = 8 };

typedef struct Anchor {
  double centre[3];
  double scaling; /* 0 where all views have that centre, so that scaling moves none; else 1 */
} Anchor;

/* Aligned, so that a GPU moves two numbers at a time. */
typedef struct __attribute__((aligned(16))) CoarsePoint {
  double L[6]; /* L'L = C^-1 */
  double position[3];
} CoarsePoint;

/* The order of a sighting's Gram matrix for blocks of a width, and the doubles that its lower
 * triangle takes when it is aligned alike. */
#define GRAM_ORDER_FOR(width) (3 - POSE_SIZE + (width))
#define GRAM_ROOM_FOR(width) ((GRAM_ORDER_FOR(width) * (GRAM_ORDER_FOR(width) + 1) + 2) / 4 * 2)

/* On the back end. A view whose pose is held lies in no aggregate. */
typedef struct CoarseSpace {
  int32_t aggregates;
  int32_t *seers; /* by view: its aggregate, or `aggregates` */
  Members members;
  Sightings sightings;
  Links links;
  InverseFactor factor;

  Anchor *anchors;
  double *lens_weights; /* by view: each intrinsic's step in its mode */
  double *basis;        /* by view: its rows of P */
  void *grams;          /* by sighting */
  CoarsePoint *points;
  double *partials; /* by batch: a block */
  double *residual, *correction;
} CoarseSpace;

C_LINKAGE CoarseSpace coarse_space_create(const System *system);
/* After the parameters have moved. */
C_LINKAGE void coarse_space_linearize(const CoarseSpace *space, const System *system);
/* Forms the coarse matrix with the system's damping, and inverts it. */
C_LINKAGE void coarse_space_factor(const CoarseSpace *space, const System *system);
/* correction = (P'(S + damping) P)^-1 P'r */
C_LINKAGE void coarse_space_solve(const CoarseSpace *space, const System *system, const double *r);

typedef struct CoarsePass {
  CoarseSpace space;
  Layout layout;
  Linearization at;
  Blocks blocks;
  Parameters parameters;
  const double *damping;
  double lambda;
} CoarsePass;
DECLARE_PASS(place_anchors, CoarsePass);      /* by aggregate */
DECLARE_PASS(span_modes, CoarsePass);         /* by view and mode */
DECLARE_PASS(sum_sightings, CoarsePass);      /* by team of sightings */
DECLARE_PASS(factor_seen_points, CoarsePass); /* by team of points */
DECLARE_PASS(sum_link_batches, CoarsePass);   /* by batch and row */
DECLARE_PASS(assemble_coarse, CoarsePass);    /* by link and entry */

typedef struct Restriction {
  Members members;
  const double *basis, *r;
  double *residual;
} Restriction;
DECLARE_PASS(restrict_residual, Restriction); /* by aggregate and mode */

#ifdef KERNEL_VARIANT
enum { MODES = SIMILARITY_MODES + LENS_SIZE };
#endif
