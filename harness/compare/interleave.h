/* Two builds run turn by turn, each into a sweep folder of its own. */
#pragma once

#include "compare/gate.h"

typedef struct Duel {
  const char *plan, *programs[SIDE_COUNT];
  const char *problems; /* unless NULL, a list that replaces the plan's */
  const char *out;      /* gets base/ and new/ */
} Duel;

/* Runs the gate, whose cell count and first samples it takes from the plan. The pairs live as long
 * as the pool; NULL on failure. */
Pair *interleave(Pool *pool, const Duel *duel, Gate *gate, sheaf_error *error);
