/* Block elimination in place. Until a node is eliminated its column holds the Schur complement,
 * and from then on Y, the inverse of the factor with unit diagonal blocks.
 *
 * A thread takes a row of a block. Blocks lie column by column, so that neighbouring threads read
 * neighbouring numbers. */
#include "backend/kernel.h"
#include "preconditioners/factor/inverse_factor.h"

enum { NARROW_BLOCK = POSE_SIZE + NARROW_LENS, GENERAL_BLOCK = POSE_SIZE + MAX_INTRINSICS };
enum { WIDEST_BLOCK = GENERAL_BLOCK + 1 };

/* A constant width keeps a block in registers. */
#define WITH_CONSTANT_WIDTH(function)                                                              \
  do {                                                                                             \
    switch (args->factor.width) {                                                                  \
    case NARROW_BLOCK: function(args, index, NARROW_BLOCK); break;                                 \
    case NARROW_BLOCK + 1: function(args, index, NARROW_BLOCK + 1); break;                         \
    case GENERAL_BLOCK: function(args, index, GENERAL_BLOCK); break;                               \
    default: function(args, index, GENERAL_BLOCK + 1);                                             \
    }                                                                                              \
  } while (0)

/* Cholesky's factor with its diagonal inverted, which is 0 for a dropped unknown. */
DEVICE bool factor_pivot(const double *block, const double *floors, int64_t width, double *L) {
  bool is_whole = true;
  UNROLLED (i, width)
    UNROLLED (j, i + 1) {
      double entry = block[j * width + i];
      UNROLLED (k, j) entry -= L[lower_at(i, k)] * L[lower_at(j, k)];
      if (j < i) {
        L[lower_at(i, j)] = entry * L[lower_at(j, j)];
      } else {
        is_whole &= entry > floors[i];
        L[lower_at(i, i)] = entry > floors[i] ? inverse_root(entry) : 0;
      }
    }
  return is_whole;
}

DEVICE double *panel_block(const Elimination *args, int32_t node, int32_t depth, int64_t width) {
  return args->factor.panel +
         ((int64_t)args->factor.ranks[node] * args->depth + depth) * width * width;
}

/* Each thread factorises the pivot for itself, which is quicker than another launch. A row a of
 * the column gives a L^-T to the panel, and becomes -a (L L')^-1. */
DEVICE void divide_row(const Elimination *args, int64_t index, int64_t width) {
  const InverseFactor *factor = &args->factor;
  const int64_t row = index % width;
  const int32_t depth = (int32_t)(index / width % (args->depth + 1));
  const int64_t node = args->nodes[index / width / (args->depth + 1)];
  const bool is_pivot = depth == args->depth;
  double *column = factor->blocks + factor->columns.starts[node] * width * width;
  double *entries = column + (int64_t)depth * width * width + row;
  double *out = is_pivot ? factor->pivots + node * width * width
                         : panel_block(args, (int32_t)node, depth, width);
  double L[WIDEST_BLOCK * (WIDEST_BLOCK + 1) / 2];
  double a[WIDEST_BLOCK];
  UNROLLED (i, width) a[i] = is_pivot ? (double)(i == row) : entries[i * width];
  const bool is_whole = factor_pivot(column + (int64_t)args->depth * width * width,
                                     factor->floors + node * width, width, L);
  UNROLLED (i, width) {
    UNROLLED (j, i) a[i] -= L[lower_at(i, j)] * a[j];
    out[i * width + row] = a[i] *= L[lower_at(i, i)];
  }
  if (is_pivot) {
    if (!is_whole && row == 0) *factor->has_dropped = 1;
    return;
  }
  UNROLLED (back, width) {
    const int i = (int)width - 1 - back;
    a[i] *= L[lower_at(i, i)];
    UNROLLED (j, i) a[j] -= L[lower_at(i, j)] * a[i];
    entries[i * width] = -a[i];
  }
}

KERNEL(divide_by_pivots, HEAVY_ITEMS) { WITH_CONSTANT_WIDTH(divide_row); }

DEVICE int64_t first_feeder(const InverseFactor *factor, int32_t node, int32_t depth) {
  int64_t first = factor->feeders.starts[node];
  for (int64_t end = factor->feeders.starts[node + 1]; first < end;) {
    const int64_t middle = (first + end) / 2;
    if (factor->depths[factor->feeders.nodes[middle]] < depth)
      first = middle + 1;
    else
      end = middle;
  }
  return first;
}

/* With the pivots k, and the panel H: A(a, j) -= H(a, k) H(j, k)' for a node j above them, and
 * Y(a, j) += Y(a, k) Y(k, j) for one below. */
DEVICE void eliminate_row(const Elimination *args, int64_t index, int64_t width) {
  const InverseFactor *factor = &args->factor;
  const int64_t row = index % width;
  const int32_t depth = (int32_t)(index / width % args->depth);
  const int32_t node = (int32_t)(index / width / args->depth);
  const int32_t own_depth = factor->depths[node];
  if (depth > own_depth || own_depth == args->depth) return;
  const int64_t start = factor->columns.starts[node];
  double *entries = factor->blocks + (start + depth) * width * width + row;
  double sum[WIDEST_BLOCK];
  UNROLLED (j, width) sum[j] = entries[j * width];
  if (own_depth > args->depth) {
    const int64_t pivot_start = factor->columns.starts[factor->columns.nodes[start + args->depth]];
    const double *left = factor->blocks + (pivot_start + depth) * width * width + row;
    const double *right = factor->blocks + (start + args->depth) * width * width;
    UNROLLED (k, width)
      UNROLLED (j, width) sum[j] += left[k * width] * right[j * width + k];
  } else {
    const int64_t end = factor->feeders.starts[node + 1];
    for (int64_t at = first_feeder(factor, node, args->depth); at < end; at++) {
      const int32_t pivot = factor->feeders.nodes[at];
      if (factor->depths[pivot] > args->depth) break;
      const double *left = panel_block(args, pivot, depth, width) + row;
      const double *right = panel_block(args, pivot, own_depth, width);
      UNROLLED (j, width)
        UNROLLED (k, width) sum[j] -= left[k * width] * right[k * width + j];
    }
  }
  UNROLLED (j, width) entries[j * width] = sum[j];
}

KERNEL(eliminate_depth, ITEMS, 5) { WITH_CONSTANT_WIDTH(eliminate_row); }
