/* A preconditioner M, symmetric and positive definite, for a system with its damping. */
#pragma once

#include "linear/system.h"

typedef struct BlockFactors BlockFactors;

typedef struct Preconditioner {
  /* Once. The result belongs to the back end, and is `self` below. */
  void *(*structure)(System *system);
  /* What depends on the parameters alone, so that a rejected step keeps it. May be NULL. */
  void (*values)(void *self, System *system);
  /* What depends on the damping too, and any of the above that was put off. May be NULL. */
  void (*damping)(void *self, System *system);
  /* z = M^-1 r */
  void (*apply)(void *self, System *system, const double *r, double *z);
  /* NULL unless M is block diagonal. */
  const BlockFactors *(*factors)(void *self);
} Preconditioner;

C_LINKAGE const Preconditioner *preconditioner_of(const Settings *settings);
