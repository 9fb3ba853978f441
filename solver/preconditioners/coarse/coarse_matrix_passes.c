/* Forming the coarse matrix from the sightings. */
#include "scene/point_block.h"

#include "preconditioners/coarse/coarse_space.h"

enum { GRAM_ORDER = GRAM_ORDER_FOR(WIDTH), GRAM_SIZE = GRAM_ORDER * (GRAM_ORDER + 1) / 2 };

typedef struct __attribute__((aligned(16))) Gram {
  double entries[GRAM_ROOM_FOR(WIDTH)];
} Gram;

DEVICE Gram *gram_of(const CoarseSpace *space, int64_t sighting) {
  return (Gram *)space->grams + sighting;
}

/* A mode that adds less than this share to those before it is rounding, and is left out. */
#define LEAST_COARSE_PIVOT 1e-12

KERNEL(sum_sightings, TEAMS) {
  const Linearization *at = &args->at;
  const Sightings *sightings = &args->space.sightings;
  const Indices wanted = (int32_t)(index * LANES) + lane_numbers();
  const Mask exists = wanted < (int32_t)sightings->count;
  const Indices sighting = choose_index(exists, wanted, splat_index(0));
  const Indices first = load_at_index((const int32_t *)sightings->starts, sighting);
  const Indices end = load_at_index((const int32_t *)sightings->starts + 1, sighting);
  const Indices point = load_at_index((const int32_t *)sightings->points, sighting);
  Reals position[4];
  Doubles gram[GRAM_SIZE];
  gather((const Real *)at->points, POINT_RECORD, point, 4, position);
  UNROLLED (i, GRAM_SIZE) gram[i] = splat64(0);
  for (Indices next = first; any_lane(next < end); next += 1) {
    const Mask is_real = next < end;
    const Indices slot =
        load_at_index((const int32_t *)sightings->slots, choose_index(is_real, next, first));
    const Indices view_index = load_at_index(args->layout.slot_views, slot);
    Reals weight = one_if(is_real);
    if (at->weights) weight *= load_at((const Real *)at->weights, slot);
    Reals view[STATE_SIZE];
    Reals E[2][3];
    Reals F[2][WIDTH];
    Doubles lens_weights[LENS_WEIGHT_RECORD];
    gather((const Real *)at->views, RECORD_SIZE, view_index, USED_STATE, view);
    gather64(args->space.lens_weights, LENS_WEIGHT_RECORD, view_index, (LENS_SIZE + 3) / 4 * 4,
             lens_weights);
    const Projection seen = project_records(at, view, view_index, position, point, weight);
    point_jacobian(&seen, view, E);
    view_jacobian(&seen, view, F);
    UNROLLED (k, 2) {
      Doubles row[GRAM_ORDER];
      UNROLLED (i, 3) row[i] = widen(E[k][i]);
      UNROLLED (i, LENS_SIZE) row[3 + i] = widen(F[k][POSE_SIZE + i]) * lens_weights[i];
      UNROLLED (i, GRAM_ORDER)
        UNROLLED (j, i + 1) gram[lower_at(i, j)] += row[i] * row[j];
    }
  }
  EACH_LANE (lane) {
    Gram own = {{0}};
    UNROLLED (i, GRAM_SIZE) own.entries[i] = LANE(gram[i], lane);
    if (LANE(exists, lane)) *gram_of(&args->space, LANE(sighting, lane)) = own;
  }
}

KERNEL(factor_seen_points, TEAMS) {
  const CoarseSpace *space = &args->space;
  const int64_t stride = args->layout.all_points;
  const Indices wanted = (int32_t)(index * LANES) + lane_numbers();
  const Mask exists = wanted < (int32_t)args->layout.points;
  const Indices point = choose_index(exists, wanted, splat_index(0));
  PointNormal normal = load_normal(&args->at, stride, point);
  Doubles damping[3];
  Doubles L[6];
  Doubles position[3];
  point_damping(&args->at, stride, point, &normal, args->lambda, damping);
  const Mask is_free = is_free_point(&normal);
  UNROLLED (i, 6) normal.C[i] = splat64(0);
  EACH_LANE (lane) {
    const uint32_t *starts = space->sightings.point_starts + LANE(point, lane);
    for (int64_t sighting = starts[0]; LANE(is_free, lane) && sighting < starts[1]; sighting++)
      UNROLLED (i, 6) LANE(normal.C[i], lane) += gram_of(space, sighting)->entries[i];
  }
  factor_point(&normal, damping, L);
  UNROLLED (i, 3) position[i] = load_at64(args->parameters.points + i * stride, point);
  EACH_LANE (lane) {
    CoarsePoint own = {{0}, {0}};
    UNROLLED (i, 6) own.L[i] = LANE(L[i], lane);
    UNROLLED (i, 3) own.position[i] = LANE(position[i], lane);
    if (LANE(exists, lane)) space->points[LANE(point, lane)] = own;
  }
}

DEFINE_FACTOR_PRODUCTS(apply_one_factor, solve_one_point, double)

/* Adds one row of T_r'(I - E C^-1 E') T_c, where T is F P on a sighting's observations. */
DEVICE void add_sighting_pair(const CoarseSpace *space, SightingPair pair, const CoarsePoint *point,
                              const Anchor anchors[2], int mode, double sum[MODES]) {
  const double *left = gram_of(space, pair.row)->entries;
  const double *right = gram_of(space, pair.column)->entries;
  double turn[3];
  double offset[3];
  double motion[3];
  UNROLLED (i, 3) {
    turn[i] = mode == i;
    offset[i] = point->position[i] - anchors[0].centre[i];
  }
  CROSS(motion, turn, offset);
  UNROLLED (i, 3)
    motion[i] += mode == POSE_SIZE ? anchors[0].scaling * offset[i] : (double)(mode == 3 + i);

  /* A mode either moves the point, or picks the column of one intrinsic. */
  const bool is_lens = mode >= SIMILARITY_MODES;
  const int column = is_lens ? 3 + mode - SIMILARITY_MODES : 0;
  double pull[GRAM_ORDER];
  double relief[3];
  UNROLLED (i, 3) {
    pull[i] = is_lens ? symmetric_entry(left, i, column) : 0;
    UNROLLED (j, 3) pull[i] += symmetric_entry(left, i, j) * motion[j];
  }
  solve_one_point(point->L, pull, relief);
  const bool is_own = pair.row == pair.column;
  UNROLLED (i, 3) motion[i] = (is_own ? motion[i] : 0) - relief[i];
  UNROLLED (i, GRAM_ORDER) {
    pull[i] = is_own && is_lens ? symmetric_entry(right, i, column) : 0;
    UNROLLED (j, 3) pull[i] += symmetric_entry(right, i, j) * motion[j];
  }

  double torque[3];
  UNROLLED (i, 3) offset[i] = point->position[i] - anchors[1].centre[i];
  CROSS(torque, offset, pull);
  UNROLLED (i, 3) {
    sum[i] += torque[i];
    sum[3 + i] += pull[i];
  }
  sum[POSE_SIZE] += anchors[1].scaling * DOT3(offset, pull);
  UNROLLED (i, LENS_SIZE) sum[SIMILARITY_MODES + i] += pull[3 + i];
}

KERNEL(sum_link_batches, HEAVY_ITEMS, GENERAL_LENS ? 2 : 3) {
  const CoarseSpace *space = &args->space;
  const Links *links = &space->links;
  const int64_t batch = index / MODES;
  int64_t link = 0;
  for (int64_t end = links->count; end - link > 1;) {
    const int64_t middle = (link + end) / 2;
    if (links->first_batches[middle] <= batch)
      link = middle;
    else
      end = middle;
  }
  const Anchor anchors[2] = {space->anchors[links->rows[link]],
                             space->anchors[links->columns[link]]};
  const int64_t first =
      links->starts[link] + (batch - links->first_batches[link]) * links->batch_length;
  const int64_t left = links->starts[link + 1] - first;
  const int32_t last = (int32_t)(left < links->batch_length ? left : links->batch_length) - 1;
  const SightingPair *pairs = links->pairs + first;
  double sum[MODES];
  UNROLLED (i, MODES) sum[i] = 0;
  /* The indices are asked for ahead, since each leads to the next. */
  SightingPair next = pairs[0];
  SightingPair after = pairs[last > 0];
  uint32_t next_point = space->sightings.points[next.row];
  for (int32_t i = 0; i <= last; i++) {
    const SightingPair pair = next;
    const CoarsePoint point = space->points[next_point];
    next = after;
    next_point = space->sightings.points[next.row];
    after = pairs[i + 2 < last ? i + 2 : last];
    add_sighting_pair(space, pair, &point, anchors, (int)(index % MODES), sum);
  }
  UNROLLED (i, MODES) space->partials[index * MODES + i] = sum[i];
}

KERNEL(assemble_coarse, HEAVY_ITEMS) {
  const CoarseSpace *space = &args->space;
  const InverseFactor *factor = &space->factor;
  const int64_t area = (int64_t)MODES * MODES;
  const int64_t link = index / area;
  const int64_t i = index % area / MODES;
  const int64_t j = index % MODES;
  const int32_t row = space->links.rows[link];
  const int32_t column = space->links.columns[link];
  const int64_t end = space->links.first_batches[link + 1];
  double sum = 0;
  for (int64_t batch = space->links.first_batches[link]; batch < end; batch++)
    sum += space->partials[batch * area + i * MODES + j];
  if (row == column) {
    for (int32_t at = space->members.starts[row]; at < space->members.starts[row + 1]; at++) {
      const int64_t first = (int64_t)space->members.nodes[at] * WIDTH;
      UNROLLED (k, WIDTH) {
        const double *modes = space->basis + (first + k) * MODES;
        sum += modes[i] * args->damping[first + k] * modes[j];
      }
    }
    if (i == j) factor->floors[(int64_t)row * MODES + i] = LEAST_COARSE_PIVOT * fabs(sum);
  }
  set_coupling(factor, row, column, i, j, sum);
}
