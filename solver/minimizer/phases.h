/* Time by phase, on the back end's clock. A phase lasts until the next one is entered. */
#pragma once

#include "backend/declare.h"

typedef enum Phase {
#define PHASE(NAME, name) PHASE_##NAME,
#include "minimizer/phases.def"
#undef PHASE
  PHASE_COUNT,
  NO_PHASE = PHASE_COUNT
} Phase;

typedef struct PhaseSwitch {
  int64_t mark;
  Phase phase;
  int32_t iteration;
} PhaseSwitch;

typedef struct Phases {
  Backend *backend;
  bool trace;
  Phase current;
  int32_t iteration;
  double elapsed;
  sheaf_phase totals[PHASE_COUNT];
  PhaseSwitch pending[MARK_RING]; /* not yet timed */
  int pending_count;
  sheaf_span *spans; /* the owner frees them */
  size_t span_count, span_room;
} Phases;

C_LINKAGE void phases_reset(Phases *phases, Backend *backend, bool trace);
/* `bytes` is the least that the coming kernels must move. */
C_LINKAGE void phase_enter(Phases *phases, Phase phase, double bytes);
/* The same under `trace`; otherwise the present phase goes on. */
C_LINKAGE void phase_detail(Phases *phases, Phase phase, double bytes);
/* The mark at which the present phase began. */
C_LINKAGE int64_t phases_last_mark(const Phases *phases);
/* Ends the present phase, and waits for the back end. */
C_LINKAGE void phases_await(Phases *phases);
/* Ends the present phase, waits for the back end and brings the totals up to date. */
C_LINKAGE void phases_settle(Phases *phases);
