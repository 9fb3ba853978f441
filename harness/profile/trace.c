#include "profile/trace.h"

#include "common/files.h"
#include "common/json.h"
#include "common/memory.h"

#include <math.h>

/* Iterations are timed on the host and phases on the device, so they need not nest exactly. Each
 * kind has a track of its own. */
typedef enum Track { STAGES = 1, ITERATIONS, PHASES, TRACK_END } Track;

typedef struct Timeline {
  FILE *stream;
  const char *separator;
  double ends[TRACK_END]; /* of each track's last slice, in nanoseconds */
} Timeline;

static void put_event(Timeline *timeline, json_t *event) {
  fputs(timeline->separator, timeline->stream);
  timeline->separator = ",\n";
  json_dumpf(must_have(event), timeline->stream, JSON_COMPACT | JSON_REAL_PRECISION(15));
  json_decref(event);
}

static void put_name(Timeline *timeline, const char *kind, Track track, const char *name) {
  put_event(timeline, json_pack("{ss ss si si s{so}}", "ph", "M", "name", kind, "pid", 1, "tid",
                                track, "args", "name", json_of_text(name)));
}

/* A viewer drops a slice that overlaps the one before it, if only by a rounding. */
static void put_slice(Timeline *timeline, Track track, json_t *name, double start, double seconds,
                      json_t *details) {
  const double from = fmax(round(1e9 * start), timeline->ends[track]);
  const double to = timeline->ends[track] = fmax(round(1e9 * (start + seconds)), from);
  put_event(timeline, json_pack("{ss so si si sf sf so}", "ph", "X", "name", name, "pid", 1, "tid",
                                track, "ts", from / 1000, "dur", (to - from) / 1000, "args",
                                details ? details : json_object()));
}

static void put_solve(Timeline *timeline, const sheaf_summary *summary) {
  const double origin = summary->setup_seconds;
  put_slice(timeline, STAGES, json_string("setup"), 0, origin, NULL);
  put_slice(timeline, STAGES, json_string("solve"), origin, summary->solve_seconds, NULL);
  for (size_t i = 0; i < summary->iteration_count; i++) {
    const sheaf_iteration *step = &summary->iterations[i];
    put_slice(timeline, ITERATIONS, json_sprintf("iteration %d", step->iteration),
              origin + step->seconds - step->iteration_seconds, step->iteration_seconds,
              json_pack("{so sb si so}", "cost", json_of_number(step->cost), "accepted",
                        step->accepted, "linear_iterations", step->linear_iterations, "radius",
                        json_of_number(step->radius)));
  }
  for (size_t i = 0; i < summary->span_count; i++) {
    const sheaf_span *span = &summary->spans[i];
    put_slice(timeline, PHASES, json_of_text(summary->phases[span->phase].name),
              origin + span->start, span->seconds, json_pack("{si}", "iteration", span->iteration));
  }
}

bool write_trace(const char *path, const char *title, const sheaf_summary *summary,
                 sheaf_error *error) {
  AtomicFile file;
  if (!atomic_file_open(&file, path, error)) return false;
  Timeline timeline = {.stream = file.stream, .separator = "{\"traceEvents\":[\n"};
  put_name(&timeline, "process_name", STAGES, title);
  put_name(&timeline, "thread_name", STAGES, "stages");
  put_name(&timeline, "thread_name", ITERATIONS, "iterations");
  put_name(&timeline, "thread_name", PHASES, "phases");
  put_solve(&timeline, summary);
  fputs("\n]}\n", file.stream);
  return atomic_file_commit(&file, error);
}
