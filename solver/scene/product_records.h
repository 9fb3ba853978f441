/* For passes: the records from which products with S read a view and its step.
 *
 * Gathering them bounds the pass by point. So the narrow family has an array of its own, with 16
 * numbers a view: in fp32, two sectors of a GPU's cache or one line of a CPU's. They are the swing,
 * the distortion, the centre and the step. The roll and the focal length f are folded into the
 * step, which is f^2 (w, v, df / f, dk1, dk2), with w and v rolled back. */
#pragma once

#include "scene/walk.h"

enum { PRODUCT_RECORD = GENERAL_LENS ? (int)GENERAL_RECORD : (int)FOLDED_RECORD };
enum { FOLDED_AT_DISTORTION = 2, PRODUCT_AT_STEP = GENERAL_LENS ? (int)AT_STEP : AT_CENTRE + 3 };
enum { PACKET_SIZE = 16 / sizeof(Real), PRODUCT_PACKETS = PRODUCT_RECORD / PACKET_SIZE };
/* A view and its step as a pass holds them: the step follows at AT_STEP. */
enum { STEPPED_VIEW = AT_STEP + WIDTH };
/* In a narrow view's first record: the focal length that was folded, which is never 0. */
enum { AT_FOLDED_FOCAL = AT_STEP };

DEVICE Real *product_records(const Linearization *at) {
  return (Real *)(GENERAL_LENS ? at->views : at->folded_views);
}

#ifdef __CUDACC__
/* Folded records would all start in one or two of the cache's eight groups of banks. So their
 * packets are shuffled, by an exclusive or with some bits of the view. */
DEVICE uint32_t first_packet(uint32_t view) {
  return view * PRODUCT_PACKETS + (GENERAL_LENS ? 0 : view * PRODUCT_PACKETS / 8 % PRODUCT_PACKETS);
}
DEVICE uint32_t later_packet(uint32_t first, int number) {
  return GENERAL_LENS ? first + number : first ^ number;
}
#else
DEVICE size_t first_packet(size_t view) { return view * PRODUCT_PACKETS; }
DEVICE size_t later_packet(size_t first, int number) { return first + number; }
#endif

DEVICE Real *in_product_record(const Linearization *at, int32_t view, int number) {
  const size_t packet = later_packet(first_packet(view), number / PACKET_SIZE);
  return product_records(at) + packet * PACKET_SIZE + number % PACKET_SIZE;
}

/* Fills all but the step, from the view's first record. */
DEVICE void fold_view(const Linearization *at, int32_t view, const Real record[AT_STEP]) {
  /* Sums are divided by f^2. A view this blind adds next to nothing to those of the others. */
  const Real least_focal = (Real)(REAL_IS_DOUBLE ? 1e-100 : 1e-12);
  ((Real *)at->views)[(int64_t)view * RECORD_SIZE + AT_FOLDED_FOCAL] =
      fabs(record[AT_LENS]) < least_focal ? least_focal : record[AT_LENS];
  UNROLLED (i, 2) {
    *in_product_record(at, view, i) = record[i];
    *in_product_record(at, view, FOLDED_AT_DISTORTION + i) = record[AT_LENS + 1 + i];
  }
  UNROLLED (i, 3) *in_product_record(at, view, AT_CENTRE + i) = record[AT_CENTRE + i];
}

/* A folded view has the focal length 1, and no roll. */
DEVICE void unfold_view(const Reals record[PRODUCT_RECORD], Reals view[STEPPED_VIEW]) {
  UNROLLED (i, AT_STEP) view[i] = record[i];
  UNROLLED (i, WIDTH) view[AT_STEP + i] = record[PRODUCT_AT_STEP + i];
  if (GENERAL_LENS) return;
  view[AT_LENS] = view[AT_ROLL] = splat(1);
  view[AT_ROLL + 1] = splat(0);
  UNROLLED (i, 2) view[AT_LENS + 1 + i] = record[FOLDED_AT_DISTORTION + i];
}

DEVICE void gather_view(const Linearization *at, Indices index, Reals view[STEPPED_VIEW]) {
  Reals record[PRODUCT_RECORD];
#if defined(__CUDACC__) && !GENERAL_LENS
  UNROLLED (i, PRODUCT_PACKETS)
    read_record(in_product_record(at, index, PACKET_SIZE * i), PACKET_SIZE,
                record + PACKET_SIZE * i);
#else
  UNROLLED (i, PRODUCT_RECORD / 4) {
    const int first = 4 * i;
    const bool is_lens = (first >= AT_LENS && first + 4 <= AT_STEP) || first >= AT_STEP + POSE_SIZE;
    gather(product_records(at) + first, PRODUCT_RECORD, holder_of(at, index, is_lens), 4,
           record + first);
  }
#endif
  unfold_view(record, view);
}

DEVICE void broadcast_view(const Linearization *at, int32_t index, Reals view[STEPPED_VIEW]) {
  Reals record[PRODUCT_RECORD];
  UNROLLED (i, PRODUCT_PACKETS)
    broadcast(in_product_record(at, index, PACKET_SIZE * i), PACKET_SIZE,
              record + (ptrdiff_t)PACKET_SIZE * i);
  unfold_view(record, view);
}

/* What folding took out of a view's record. */
typedef struct Fold {
  Real cosine, sine, focal;
} Fold;

DEVICE Fold fold_of(const Linearization *at, int64_t view) {
  const Real *record = (const Real *)at->views + view * RECORD_SIZE;
  const Fold none = {1, 0, 1};
  const Fold own = {record[AT_ROLL], record[AT_ROLL + 1], record[AT_FOLDED_FOCAL]};
  return GENERAL_LENS ? none : own;
}

DEVICE Reals gather_folded_focal(const Linearization *at, Indices views) {
  Reals focal = splat(1);
  EACH_LANE (lane) LANE(focal, lane) = fold_of(at, LANE(views, lane)).focal;
  return focal;
}

/* A roll mixes each entry of a step with at most one other. */
DEVICE int partner_of(int entry) {
  return entry < POSE_SIZE && entry % 3 < 2 ? entry + 1 - 2 * (entry % 3) : entry;
}

DEVICE Real folded_step(Fold fold, int entry, Real own, Real partners) {
  const Real rolled = fold.cosine * own + (entry % 3 ? -fold.sine : fold.sine) * partners;
  const Real scaled = fold.focal * (partner_of(entry) == entry ? own : rolled);
  return GENERAL_LENS ? own : entry == POSE_SIZE ? scaled : fold.focal * scaled;
}

/* A point's step, to go with a folded one. A rounded f^2 would err alike for all of a view's
 * points, and S would lose its smallest eigenvalues. */
DEVICE void fold_point_step(Reals focal, const Reals y[3], Reals out[3]) {
  UNROLLED (i, 3) out[i] = focal * (focal * y[i]);
}

/* Turns the sum F'u of a folded view into the view's own. Returns each lane's share of x'F'u. */
DEVICE Reals unfold_sum(Fold fold, const Reals step[WIDTH], Reals sum[WIDTH]) {
  const Reals inverse = GENERAL_LENS ? splat(1) : reciprocal(splat(fold.focal));
  Reals energy = splat(0);
  UNROLLED (i, WIDTH) energy += inverse * step[i] * sum[i];
  if (!GENERAL_LENS)
    UNROLLED (part, 2) roll(splat(fold.cosine), splat(fold.sine), sum + 3L * part);
  sum[POSE_SIZE] *= inverse;
  return inverse * energy;
}
