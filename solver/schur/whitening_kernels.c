#include "backend/kernel.h"
#include "schur/plan.h"

/* Cholesky's factor. Any invertible G would do, so a pivot that is lost in rounding is raised. */
DEVICE void find_block_root(const double *block, const double *damping, int width, double *G) {
  for (int i = 0; i < width; i++)
    for (int j = 0; j <= i; j++) {
      const double whole = block[lower_at(i, j)];
      double entry = whole;
      for (int k = 0; k < j; k++) entry -= G[lower_at(i, k)] * G[lower_at(j, k)];
      G[lower_at(i, j)] =
          i == j ? sqrt(fmax(entry, 1e-6 * fabs(whole)) + damping[i]) : entry / G[lower_at(j, j)];
    }
}

/* The map is G^-1 diag(scale) M', with M from the block's unknowns to its view's step. */
KERNEL(find_whitening, HEAVY_ITEMS) {
  const int width = args->matrix.width;
  const double *M = pose_map(&args->blocks, index);
  double *G = args->whitening.roots + index * triangle_size(width);
  double *map = args->whitening.maps + index * width * width;
  find_block_root(args->matrix.diagonal + index * triangle_size(width),
                  args->damping + index * width, width, G);
  for (int i = 0; i < width; i++)
    for (int j = 0; j < width; j++) {
      double entry = M && i < POSE_SIZE && j < POSE_SIZE ? M[j * POSE_SIZE + i] : i == j;
      entry *= args->blocks.scale[index * width + i];
      for (int k = 0; k < i; k++) entry -= G[lower_at(i, k)] * map[k * width + j];
      map[i * width + j] = entry / G[lower_at(i, i)];
    }
}
