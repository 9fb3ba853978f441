#include "report/run.h"

#include "common/files.h"
#include "common/json.h"
#include "common/memory.h"
#include "common/message.h"
#include "common/text.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { KNOWN_FORMAT = 1 };

static const struct {
  const char *status, *words;
  bool usable;
} OUTCOMES[] = {
    {"converged", "converged", true},
    {"target_reached", "target reached", true},
    {"iteration_limit", "iteration limit", true},
    {"time_limit", "time limit", true},
    {"interrupted", "interrupted", false},
    {"failed", "failed", false},
    {"timeout", "timed out", false},
    {"crashed", "crashed", false},
    {"out_of_memory", "out of memory", false},
    {"unsupported", "unsupported", false},
};

/* Where a value stands: at the top, in the object `section`, or in that array's item. */
typedef struct Place {
  const char *section;
  size_t item; /* from 1; 0 in an object */
} Place;

static const char *skip_to_key(const char *text, const char *key) {
  char *quoted = text_format("\"%s\"", key);
  const char *found = strstr(text, quoted);
  free(quoted);
  return found ? found : text;
}

/* Jansson keeps no positions, so the line is found by searching the text. */
static int line_of(const char *path, Place place, const char *key) {
  char *text = load_file(path, NULL, NULL);
  if (!text) return 1;
  const char *at = place.section ? skip_to_key(text, place.section) : text;
  for (size_t i = 0; i < place.item && strchr(at + 1, '{'); i++) at = strchr(at + 1, '{');
  const char *member = skip_to_key(at, key);
  if (!place.section || member < strchrnul(at, '}')) at = member;
  int line = 1;
  for (const char *letter = text; letter < at; letter++) line += *letter == '\n';
  free(text);
  return line;
}

static bool refuse(const char *path, Place place, const char *key, const char *cause,
                   sheaf_error *error) {
  return set_error(error, SHEAF_BAD_INPUT, "%s:%d: \"%s%s%s\" %s", path, line_of(path, place, key),
                   place.section ? place.section : "", place.section ? "." : "", key, cause);
}

json_t *load_versioned_json(const char *path, sheaf_error *error) {
  json_t *root = load_json(path, error);
  if (!root) return NULL;
  const double format = json_number_at(root, "format", 0);
  if (format == KNOWN_FORMAT) return root;
  char *cause = format > KNOWN_FORMAT
                    ? text_format("is %g, from a newer Sheaf; this one reads format %d: upgrade it",
                                  format, KNOWN_FORMAT)
                    : text_copy("is missing or no version: this is not one of Sheaf's logs");
  refuse(path, (Place){0}, "format", cause, error);
  free(cause);
  json_decref(root);
  return NULL;
}

typedef struct Reader {
  Run *run;
  sheaf_error *error;
  bool damaged;
} Reader;

static void reject(Reader *reader, Place place, const char *key, const char *cause) {
  if (!reader->damaged) refuse(reader->run->path, place, key, cause, reader->error);
  reader->damaged = true;
}

/* Every number in a log is a count, a cost or a time, and so never negative. */
static double read_amount(Reader *reader, const json_t *object, Place place, const char *key,
                          bool required) {
  const json_t *value = json_object_get(object, key);
  if (json_is_number(value) && json_number_value(value) >= 0) return json_number_value(value);
  if (required || (value && !json_is_null(value)))
    reject(reader, place, key, value ? "must be a number that is not negative" : "is missing");
  return NAN;
}

static const char *keep_text(Run *run, const json_t *object, const char *key,
                             const char *fallback) {
  const char *text = json_text_at(object, key, "");
  return *text ? pool_keep(&run->pool, text_copy(text)) : fallback;
}

/* An array as "a, b" and an object as "a = 1, b = 2". */
static const char *keep_list(Run *run, json_t *list) {
  char *text = NULL;
  void *member = json_object_iter(list);
  for (size_t i = 0; member || i < json_array_size(list); i++) {
    const json_t *value = member ? json_object_iter_value(member) : json_array_get(list, i);
    char *dump = must_have(json_dumps(value, JSON_ENCODE_ANY | JSON_REAL_PRECISION(15)));
    text_append(&text, "%s%s%s%s", i ? ", " : "", member ? json_object_iter_key(member) : "",
                member ? " = " : "", json_is_string(value) ? json_string_value(value) : dump);
    free(dump);
    member = json_object_iter_next(list, member);
  }
  return text ? pool_keep(&run->pool, text) : "";
}

static void read_status(Reader *reader, const json_t *log) {
  Run *run = reader->run;
  run->reason = keep_text(run, log, "reason", "");
  run->disturbances = keep_list(run, json_object_get(log, "disturbed"));
  run->cost_mismatch = json_is_true(json_object_get(log, "cost_mismatch"));
  for (size_t i = 0; i < COUNT_OF(OUTCOMES); i++)
    if (!strcmp(OUTCOMES[i].status, json_text_at(log, "status", ""))) {
      run->status = OUTCOMES[i].status;
      run->usable = OUTCOMES[i].usable;
      return;
    }
  reject(reader, (Place){0}, "status", "is missing or not a known status");
}

/* A log from `sheaf solve` has no sample, and is labelled by the options that it was given. */
static void read_configuration(Run *run, const json_t *log) {
  const json_t *sample = json_object_get(log, "sample"), *options = json_object_get(log, "options");
  run->solver = keep_text(run, log, "solver", "sheaf");
  run->linear_solver = keep_text(run, options, "linear_solver", "");
  run->preconditioner = keep_text(run, options, "preconditioner", "");
  json_t *given = json_object_get(log, "options_given");
  run->settings = keep_list(run, sample  ? json_object_get(sample, "settings")
                                 : given ? given
                                         : json_object_get(log, "options"));
  run->label = keep_text(
      run, sample, "configuration",
      *run->settings ? pool_text(&run->pool, "%s: %s", run->solver, run->settings) : run->solver);
  run->group = keep_text(run, sample, "group", run->solver);
  run->planned_problem = keep_text(run, sample, "problem", run->problem);
  run->objective.loss = keep_text(run, options, "loss", "trivial");
  const char *constant = keep_text(run, options, "constant", "none");
  if (strcmp(constant, "none") != 0 && strcmp(constant, "auto") != 0)
    run->objective.constant = constant;
  if (strcmp(run->objective.loss, "trivial") != 0)
    run->objective.loss_scale = json_number_at(options, "loss_scale", 1);
}

static void read_problem(Reader *reader, const json_t *problem) {
  Run *run = reader->run;
  const Place place = {"problem", 0};
  run->problem = keep_text(run, problem, "name", "");
  if (!*run->problem) reject(reader, place, "name", "is missing or not a text");
  run->objective.content_sha256 =
      keep_text(run, problem, "content_sha256", keep_text(run, problem, "sha256", ""));
  run->objective.preparation = keep_text(run, problem, "preparation", "");
  run->cameras = read_amount(reader, problem, place, "cameras", false);
  run->points = read_amount(reader, problem, place, "points", false);
  run->observations = read_amount(reader, problem, place, "observations", false);
}

static void read_environment(Run *run, const json_t *environment) {
  run->hardware = (Hardware){.cpu = keep_text(run, environment, "cpu", ""),
                             .gpu = keep_text(run, environment, "gpu", ""),
                             .cores = json_number_at(environment, "cores", 0)};
  run->host = keep_text(run, environment, "host", "");
  run->driver = keep_text(run, environment, "driver", "");
  run->version = keep_text(run, environment, "commit", keep_text(run, environment, "version", ""));
  run->build = keep_text(run, environment, "build", run->version);
}

static void read_steps(Reader *reader, const json_t *steps) {
  Run *run = reader->run;
  if (steps && !json_is_array(steps)) reject(reader, (Place){0}, "iterations", "must be an array");
  run->step_count = json_array_size(steps);
  run->steps = pool_allocate(&run->pool, run->step_count, sizeof(Step));
  for (size_t i = 0; i < run->step_count; i++) {
    const json_t *step = json_array_get(steps, i);
    const Place place = {"iterations", i + 1};
    run->steps[i].cost = read_amount(reader, step, place, "cost", true);
    run->steps[i].seconds = read_amount(reader, step, place, "seconds", true);
    run->steps[i].linear_iterations = read_amount(reader, step, place, "linear_iterations", false);
    run->steps[i].accepted = !json_is_false(json_object_get(step, "accepted"));
  }
}

static void read_result(Reader *reader, const json_t *log) {
  Run *run = reader->run;
  const Place top = {0}, in_seconds = {"seconds", 0};
  run->initial_cost = read_amount(reader, log, top, "initial_cost", true);
  run->claimed_cost = read_amount(reader, log, top, "final_cost", true);
  run->final_cost = read_amount(reader, log, top, "verified_cost", false);
  if (isnan(run->final_cost)) run->final_cost = run->cost_mismatch ? INFINITY : run->claimed_cost;
  const json_t *seconds = json_object_get(log, "seconds");
  run->solve_seconds = read_amount(reader, seconds, in_seconds, "solve", true);
  run->setup_seconds = read_amount(reader, seconds, in_seconds, "setup", false);
  run->device_bytes = read_amount(reader, log, top, "peak_device_bytes", false);
  run->host_bytes = read_amount(reader, log, top, "peak_host_bytes", false);
  read_steps(reader, json_object_get(log, "iterations"));
  const json_t *phases = json_object_get(log, "phases");
  run->phase_count = json_array_size(phases);
  run->phases = pool_allocate(&run->pool, run->phase_count, sizeof(PhaseTime));
  for (size_t i = 0; i < run->phase_count; i++) {
    const json_t *phase = json_array_get(phases, i);
    run->phases[i].name = keep_text(run, phase, "name", "unnamed");
    run->phases[i].seconds = read_amount(reader, phase, (Place){"phases", i + 1}, "seconds", true);
  }
}

Run run_missing(const char *problem, const char *label) {
  Run run = {.problem = problem, .planned_problem = problem, .label = label, .status = "missing"};
  run.path = run.group = run.settings = run.solver = run.linear_solver = run.preconditioner = "";
  run.reason = run.disturbances = run.host = run.build = run.version = run.driver = "";
  run.objective =
      (CostKey){.content_sha256 = "", .preparation = "", .loss = "trivial", .constant = ""};
  run.hardware = (Hardware){"", "", 0};
  run.cameras = run.points = run.observations = run.device_bytes = run.host_bytes = NAN;
  run.initial_cost = run.claimed_cost = run.final_cost = NAN;
  run.setup_seconds = run.solve_seconds = NAN;
  return run;
}

bool run_is_missing(const Run *run) { return !*run->path; }

bool run_read(const char *path, const json_t *log, Run *run, sheaf_error *error) {
  *run = run_missing("", "");
  run->path = pool_keep(&run->pool, text_copy(path));
  Reader reader = {.run = run, .error = error};
  read_status(&reader, log);
  read_problem(&reader, json_object_get(log, "problem"));
  read_configuration(run, log);
  read_environment(run, json_object_get(log, "environment"));
  if (run->usable) read_result(&reader, log);
  return !reader.damaged;
}

bool run_load(const char *path, Run *run, sheaf_error *error) {
  *run = run_missing("", "");
  json_t *log = load_versioned_json(path, error);
  const bool sound = log && run_read(path, log, run, error);
  json_decref(log);
  return sound;
}

double run_linear_iterations(const Run *run, size_t steps) {
  double sum = run->step_count ? 0 : NAN;
  for (size_t i = 1; i <= steps && i < run->step_count; i++) sum += run->steps[i].linear_iterations;
  return sum;
}

const char *run_outcome(const Run *run) {
  for (size_t i = 0; i < COUNT_OF(OUTCOMES); i++)
    if (!strcmp(OUTCOMES[i].status, run->status)) return OUTCOMES[i].words;
  return run->status;
}

bool same_variant(const CostKey *a, const CostKey *b) {
  return !strcmp(a->preparation, b->preparation) && !strcmp(a->loss, b->loss) &&
         a->loss_scale == b->loss_scale && !strcmp(a->constant, b->constant);
}

bool same_objective(const CostKey *a, const CostKey *b) {
  return !strcmp(a->content_sha256, b->content_sha256) && same_variant(a, b);
}

bool same_processor(const Hardware *a, const Hardware *b) {
  return a->cores == b->cores && !strcmp(a->cpu, b->cpu);
}

bool same_hardware(const Hardware *a, const Hardware *b) {
  return same_processor(a, b) && !strcmp(a->gpu, b->gpu);
}

const char *hardware_text(Pool *pool, const Hardware *hardware) {
  const char *cpu = *hardware->cpu ? hardware->cpu : "an unknown processor";
  if (hardware->cores > 0) cpu = pool_text(pool, "%s (%g cores)", cpu, hardware->cores);
  return *hardware->gpu ? pool_text(pool, "%s with %s", hardware->gpu, cpu) : cpu;
}
