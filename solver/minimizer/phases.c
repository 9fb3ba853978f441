#include "minimizer/phases.h"

#include "backend/cuda/entry.h"
#include "support/growth.h"

static const char *const NAMES[] = {
#define PHASE(NAME, name) #name,
#include "minimizer/phases.def"
#undef PHASE
};

void phases_reset(Phases *phases, Backend *backend, bool trace) {
  *phases = (Phases){.backend = backend,
                     .trace = trace,
                     .current = NO_PHASE,
                     .spans = phases->spans,
                     .span_room = phases->span_room};
  for (int phase = 0; phase < PHASE_COUNT; phase++) phases->totals[phase].name = NAMES[phase];
}

static void record_span(Phases *phases, sheaf_span span) {
  sheaf_span *spans = with_room(phases->spans, &phases->span_room, phases->span_count, sizeof span);
  if (!spans) {
    backend_fail(phases->backend, SHEAF_OUT_OF_MEMORY, "out of host memory for %zu trace spans",
                 phases->span_count + 1);
    return;
  }
  phases->spans = spans;
  spans[phases->span_count++] = span;
}

/* Times all pending switches but the last, which stays. */
static void time_pending(Phases *phases) {
  const PhaseSwitch *last = &phases->pending[phases->pending_count - 1];
  backend_wait(phases->backend, last->mark);
  for (const PhaseSwitch *at = phases->pending; at < last; at++) {
    const double seconds = backend_seconds(phases->backend, at->mark, at[1].mark);
    if (at->phase != NO_PHASE) phases->totals[at->phase].seconds += seconds;
    if (at->phase != NO_PHASE && phases->trace)
      record_span(phases, (sheaf_span){at->phase, at->iteration, phases->elapsed, seconds});
    phases->elapsed += seconds;
  }
  phases->pending[0] = *last;
  phases->pending_count = 1;
}

void phase_enter(Phases *phases, Phase phase, double bytes) {
  if (phase != NO_PHASE) phases->totals[phase].bytes += bytes;
  if (phase == phases->current) return;
  if (phases->current != NO_PHASE) range_pop();
  phases->current = phase;
  phases->pending[phases->pending_count++] =
      (PhaseSwitch){backend_mark(phases->backend), phase, phases->iteration};
  if (phases->pending_count == sizeof phases->pending / sizeof *phases->pending)
    time_pending(phases);
  if (phase == NO_PHASE) return;
  phases->totals[phase].calls++;
  range_push(NAMES[phase]);
}

void phase_detail(Phases *phases, Phase phase, double bytes) {
  if (phases->current != NO_PHASE)
    phase_enter(phases, phases->trace ? phase : phases->current, bytes);
}

int64_t phases_last_mark(const Phases *phases) {
  return phases->pending[phases->pending_count - 1].mark;
}

void phases_await(Phases *phases) {
  if (phases->current == NO_PHASE) {
    backend_finish(phases->backend);
    return;
  }
  phase_enter(phases, NO_PHASE, 0);
  backend_wait(phases->backend, phases_last_mark(phases));
}

void phases_settle(Phases *phases) {
  phase_enter(phases, NO_PHASE, 0);
  if (phases->pending_count) time_pending(phases);
  phases->pending_count = 0;
}
