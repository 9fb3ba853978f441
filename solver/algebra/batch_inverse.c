#include "algebra/batch_inverse.h"

#include "algebra/lapack.h"
#include "backend/cuda/dense.h"

#include <string.h>

void invert_batch(Backend *backend, const InverseBatch *batch) {
  if (!batch->count) return;
  if (backend_is_device(backend)) {
    cuda_invert_batch(backend, batch);
    return;
  }
  const Lapack *lapack = lapack_enter(backend, true);
  if (!lapack) return;
  const int *order = &batch->order;
  for (int i = 0; i < batch->count; i++) {
    double *inverse = batch->inverses[i];
    memcpy(inverse, batch->matrices[i], sizeof *inverse * *order * *order);
    lapack->potrf("L", order, inverse, order, &batch->info[i], 1);
    if (!batch->info[i]) lapack->potri("L", order, inverse, order, &batch->info[i], 1);
  }
  lapack_leave();
}
