#include "linear/explicit_schur.h"

#include "schur/block_product.h"
#include "schur/complement.h"

typedef struct ExplicitSchur {
  Complement complement;
  Whitening whitening; /* for bf16 */
  BlockProduct product;
} ExplicitSchur;

static void multiply(void *self, const double *x, double *y) {
  block_product_apply(&((ExplicitSchur *)self)->product, x, y);
}

void explicit_schur_create(System *system) {
  Backend *backend = system->backend;
  ExplicitSchur *self = backend_host(backend, 1, sizeof *self);
  if (!self) return;
  const bool is_bf16 = system->settings->precision == PRECISION_BF16;
  self->complement = complement_create(system->scene, (BlockChoice){0},
                                       is_bf16 ? STORAGE_BF16 : real_storage(backend));
  self->product = block_product_create(backend, &self->complement.matrix);
  if (is_bf16) self->whitening = whitening_create(system->scene);
  self->product.roots = self->whitening.roots;
  system->product = multiply;
  system->product_owner = self;
}

void explicit_schur_form(System *system) {
  const ExplicitSchur *self = system->product_owner;
  const BlockMatrix *matrix = &self->complement.matrix;
  if (self->whitening.roots)
    complement_form_whitened(&self->complement, system->scene, system->damping, self->whitening);
  else
    complement_form(&self->complement, system->scene);
  backend_copy(system->backend, system->sums.blocks, matrix->diagonal,
               sizeof(double) * matrix->order * triangle_size(matrix->width));
}
