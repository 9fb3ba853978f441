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

/* Keeps each squared residual in `squares`, unless that is NULL. */
static double sum_losses(const sheaf_arrays *arrays, PlainLoss loss, double *squares) {
  enum { BLOCK = 4096, PARALLEL_BLOCKS = 32 };
  const int64_t count = arrays->observation_count, blocks = (count + BLOCK - 1) / BLOCK;
  PlainPose *poses = plain_poses(arrays);
  double *sums = must_allocate(blocks, sizeof *sums), total = 0;
#pragma omp parallel for if (blocks >= PARALLEL_BLOCKS)
  for (int64_t block = 0; block < blocks; block++) {
    double sum = 0;
    for (int64_t i = block * BLOCK; i < MIN(count, (block + 1) * BLOCK); i++) {
      const PlainSighting seen = plain_sighting(arrays, poses, i);
      const double square =
          seen.residual[0] * seen.residual[0] + seen.residual[1] * seen.residual[1];
      if (squares) squares[i] = square;
      sum += loss_of(loss, square);
    }
    sums[block] = sum;
  }
  for (int64_t block = 0; block < blocks; block++) total += sums[block];
  free(sums);
  free(poses);
  return total;
}

double plain_cost(const sheaf_arrays *arrays, PlainLoss loss) {
  return sum_losses(arrays, loss, NULL) / 2;
}

PixelErrors plain_pixel_errors(const sheaf_arrays *arrays) {
  const size_t count = arrays->observation_count;
  if (!count) return (PixelErrors){0};
  double *squares = must_allocate(count, sizeof *squares);
  const double sum = sum_losses(arrays, (PlainLoss){0}, squares);
  const double above = sqrt(value_at_rank(squares, count, count / 2));
  const double below = count % 2 ? above : sqrt(value_at_rank(squares, count, count / 2 - 1));
  free(squares);
  return (PixelErrors){.rms = sqrt(sum / (double)count), .median = (below + above) / 2};
}

bool costs_mismatch(double reported, double verified) {
  return !isfinite(verified) || !(fabs(reported - verified) <= 1e-6 * verified + 1e-9);
}
