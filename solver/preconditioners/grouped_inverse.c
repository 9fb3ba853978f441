#include "preconditioners/grouped_inverse.h"

static GroupMember member_of(const Scene *scene, int32_t block) {
  GroupMember member = {.block = block};
  const int width = scene->blocks.width;
  for (int i = 0; i < width; i++)
    if (scene->free_entries[(int64_t)block * width + i] != 0)
      member.entries[member.dimension++] = (uint8_t)i;
  return member;
}

GroupedInverse grouped_inverse_create(const System *system) {
  Backend *backend = system->backend;
  const Scene *scene = system->scene;
  const int64_t count = scene->blocks.count;
  GroupedInverse self = {.width = scene->blocks.width, .report = scene->report};
  GroupMember *members = backend_host(backend, count, sizeof *members);
  if (!members) return self;
  int64_t next = 0;
  for (int dimension = 0; dimension <= MOST_BLOCK_ENTRIES; dimension++) {
    for (int32_t block = 0; block < count; block++) {
      const GroupMember member = member_of(scene, block);
      if (member.dimension == dimension) members[next++] = member;
    }
    self.group_starts[dimension + 1] = next;
  }
  self.members = backend_duplicate(backend, members, count, sizeof *members);
  backend_release(backend, members);
  self.room = backend_zeros(backend, 2 * count, sizeof(double) * self.width * self.width);
  self.all.matrices = backend_allocate(backend, count, sizeof(double *));
  self.all.inverses = backend_allocate(backend, count, sizeof(double *));
  self.all.info = backend_zeros(backend, count, sizeof(int));
  self.is_double = backend->variant & VARIANT_FP64;
  return self;
}

void grouped_inverse_update(GroupedInverse *self, BlockFactors factors, const System *system,
                            const double *blocks) {
  Backend *backend = system->backend;
  self->blocks = blocks;
  self->damping = system->damping;
  self->factors = factors;
  gather_member(backend, system->scene->blocks.count, self);
  for (int dimension = 1; dimension <= self->width; dimension++) {
    const int64_t first = self->group_starts[dimension];
    invert_batch(backend,
                 &(InverseBatch){dimension, (int)(self->group_starts[dimension + 1] - first),
                                 self->all.matrices + first, self->all.inverses + first,
                                 self->all.info + first});
  }
  factor_inverse(backend, system->scene->blocks.count, self);
}
