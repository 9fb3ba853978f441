#include "runlog/plain_cost.h"

#include "common/memory.h"
#include "common/select.h"
#include "common/text.h"
#include "runlog/plain_camera.h"

#include <math.h>
#include <stdlib.h>
#include <sys/param.h>

bool plain_loss_named(const char *name, double scale, PlainLoss *loss) {
  static const char *const NAMES[] = {"trivial", "huber", "soft_l1", "cauchy"};
  for (size_t kind = 0; kind < COUNT_OF(NAMES); kind++) {
    if (!text_same_name(name, NAMES[kind])) continue;
    *loss = (PlainLoss){(PlainLossKind)kind, scale};
    return true;
  }
  return false;
}

static double loss_of(PlainLoss loss, double s) {
  const double a = loss.scale, a2 = a * a;
  switch (loss.kind) {
  case PLAIN_HUBER: return s <= a2 ? s : 2 * a * sqrt(s) - a2;
  case PLAIN_SOFT_L1: return 2 * s / (sqrt(1 + s / a2) + 1); /* 2 a^2 (sqrt(1 + s / a^2) - 1) */
  case PLAIN_CAUCHY: return a2 * log1p(s / a2);
  default: return s;
  }
}

typedef struct Sums {
  double losses, squares;
} Sums;

/* Keeps each squared residual in `kept`, unless that is NULL. */
static Sums sum_residuals(const sheaf_arrays *arrays, PlainLoss loss, double *kept) {
  enum { BLOCK = 4096, PARALLEL_BLOCKS = 32 };
  const int64_t count = arrays->observation_count, blocks = (count + BLOCK - 1) / BLOCK;
  PlainPose *poses = plain_poses(arrays);
  Sums *sums = must_allocate(blocks, sizeof *sums), total = {0};
#pragma omp parallel for if (blocks >= PARALLEL_BLOCKS)
  for (int64_t block = 0; block < blocks; block++) {
    const int64_t first = block * BLOCK, length = MIN(BLOCK, count - first);
    double own[BLOCK], *squares = kept ? kept + first : own;
    plain_squares(arrays, poses, first, length, squares);
    Sums sum = {0};
    for (int64_t i = 0; i < length; i++)
      sum.losses += loss_of(loss, squares[i]), sum.squares += squares[i];
    sums[block] = sum;
  }
  for (int64_t block = 0; block < blocks; block++)
    total.losses += sums[block].losses, total.squares += sums[block].squares;
  free(sums);
  free(poses);
  return total;
}

double plain_cost(const sheaf_arrays *arrays, PlainLoss loss) {
  return sum_residuals(arrays, loss, NULL).losses / 2;
}

static double median_root(const double *squares, size_t count) {
  const double above = value_at_rank(squares, count, count / 2);
  if (count % 2) return sqrt(above);
  /* Squares order as their bits do, and a mask needs no branch that fails half the time. */
  typedef union Square {
    double value;
    uint64_t bits;
  } Square;
  uint64_t below = 0, smaller = 0;
#pragma omp parallel for reduction(max : below) reduction(+ : smaller) if (count > 1 << 20)
  for (size_t i = 0; i < count; i++) {
    const uint64_t bits = (Square){squares[i]}.bits, is_smaller = bits < (Square){above}.bits;
    below = MAX(below, bits & -is_smaller);
    smaller += is_smaller;
  }
  return (sqrt(smaller == count / 2 ? (Square){.bits = below}.value : above) + sqrt(above)) / 2;
}

double plain_cost_and_errors(const sheaf_arrays *arrays, PlainLoss loss, PixelErrors *errors) {
  const size_t count = arrays->observation_count;
  double *squares = try_allocate(count, sizeof *squares);
  const Sums sums = sum_residuals(arrays, loss, squares);
  *errors = (PixelErrors){0};
  if (count) errors->rms = sqrt(sums.squares / (double)count);
  if (count) errors->median = squares ? median_root(squares, count) : NAN;
  free(squares);
  return sums.losses / 2;
}

bool costs_mismatch(double reported, double verified) {
  return !isfinite(verified) || !(fabs(reported - verified) <= 1e-6 * verified + 1e-9);
}
