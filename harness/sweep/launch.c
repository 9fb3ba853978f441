#include "sweep/launch.h"

#include "common/clock.h"
#include "common/files.h"
#include "common/json.h"
#include "common/memory.h"
#include "common/message.h"
#include "datasets/best_costs.h"
#include "datasets/recipe.h"
#include "peers/adapter.h"
#include "peers/verification.h"
#include "report/run.h"
#include "runlog/run_log.h"
#include "sweep/guard.h"

#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

typedef struct Attempt {
  const Launch *launch;
  char *log_path, *output_path, *messages_path;
  TextList command; /* as it is logged: without the scratch files' paths */
  ChildResult child;
  GpuMonitor *monitor;
} Attempt;

double gap_target_cost(const PlanConfiguration *configuration, const char *content_sha256) {
  char *preparation = preparation_text(&configuration->preparation);
  CostKey key = {content_sha256, preparation, sheaf_options_get(configuration->options, "loss"),
                 sheaf_options_get(configuration->options, "constant"), 1};
  text_to_number(sheaf_options_get(configuration->options, "loss_scale"), &key.loss_scale);
  double best = 0;
  const bool frozen = configuration->target_gap >= 0 && best_known_cost(&key, &best);
  free(preparation);
  return frozen ? best * (1 + configuration->target_gap) : 0;
}

bool problem_changed(const PlanProblem *problem, sheaf_error *error) {
  if (text_starts_with(problem->input, RECIPE_PREFIX))
    return set_error(error, SHEAF_BAD_INPUT,
                     "the builds generate %s differently; write it to a file, and name that",
                     problem->name);
  return set_error(error, SHEAF_BAD_INPUT, "the problem %s changed while the sweep ran",
                   problem->name);
}

/* A logged path starts from the working folder where it can, so that the command also serves in
 * another checkout. */
static const char *logged_path(const char *path) {
  char *here = realpath(".", NULL);
  const size_t length = here ? strlen(here) : 0;
  const bool within = here && text_starts_with(path, here) && path[length] == '/' &&
                      !strchr("-/", path[length + 1]);
  free(here);
  return within ? path + length + 1 : path;
}

static TextList solve_command(const Launch *launch, const AdapterFiles *files, double target) {
  const PlanConfiguration *configuration = launch->configuration;
  TextList words = {0};
  text_list_add(&words, launch->program->name);
  text_list_add(&words, "solve");
  text_list_add(&words, files ? launch->problem->input : logged_path(launch->problem->input));
  add_solver_flags(configuration, target, &words);
  const sheaf_option_info *option;
  for (size_t i = 0; (option = preparation_option_at(i)); i++) {
    const char *value = json_text_at(configuration->settings, option->name, NULL);
    if (value) text_list_format(&words, "--%s=%s", option->name, value);
  }
  if (!files) return words;
  text_list_add(&words, "--quiet");
  text_list_add(&words, "--log");
  text_list_add(&words, files->log);
  return words;
}

/* `files` is NULL for the command as it is logged. */
static TextList build_command(const Launch *launch, const AdapterFiles *files) {
  const double target = gap_target_cost(launch->configuration, launch->content_sha256);
  return launch->configuration->solver == SOLVER_SHEAF
             ? solve_command(launch, files, target)
             : adapter_command(launch->configuration, files, target);
}

/* The GPU that a run is taken to have used, where it does not say so itself. */
static int32_t presumed_device(const Launch *launch, const char *backend) {
  int64_t device = launch->device;
  if (device < 0)
    text_to_integer(sheaf_options_get(launch->configuration->options, "device"), &device);
  if (!backend) backend = sheaf_options_get(launch->configuration->options, "backend");
  const bool cpu = !strcmp(backend, "cpu") ||
                   (launch->configuration->solver == SOLVER_CERES && strcmp(backend, "cuda") != 0);
  return cpu || device >= sheaf_device_count() ? NO_DEVICE : (int32_t)device;
}

/* Numbers count within the devices that we may see ourselves. */
static char *visible_device(int device) {
  const char *list = getenv("CUDA_VISIBLE_DEVICES");
  if (device < 0 || !list) return device < 0 ? NULL : text_format("%d", device);
  for (; device > 0 && *list; list++) device -= *list == ',';
  return must_have(strndup(list, strcspn(list, ",")));
}

/* What a child wrote last, on one line. */
static char *last_words(const char *path) {
  char tail[400] = "";
  const int64_t skipped = file_size(path) - (int64_t)sizeof tail + 1;
  const int file = open(path, O_RDONLY | O_CLOEXEC);
  ssize_t size = file < 0 ? 0 : pread(file, tail, sizeof tail - 1, skipped > 0 ? skipped : 0);
  if (file >= 0) close(file);
  while (size > 0 && (unsigned char)tail[size - 1] <= ' ') tail[--size] = '\0';
  const char *line_break = skipped > 0 ? strchr(tail, '\n') : NULL;
  for (ssize_t i = 0; i < size; i++)
    if ((unsigned char)tail[i] < ' ') tail[i] = ' ';
  return text_copy(line_break ? line_break + 1 : tail);
}

static json_t *failure(const char *status, const char *reason) {
  return json_pack("{ss so}", "status", status, "reason", json_of_text(reason));
}

static json_t *child_failure(const Attempt *attempt) {
  const ChildResult *child = &attempt->child;
  char *said = last_words(attempt->messages_path), *reason = NULL;
  if (child->timed_out)
    reason = text_format("no result within %g s", attempt->launch->plan->timeout);
  else if (child->signal)
    reason = text_format("ended by signal %d (%s)%s", child->signal, strsignal(child->signal),
                         child->signal == SIGKILL ? ", as when the system runs out of memory" : "");
  else
    reason = text_format("exit status %d%s", child->exit_status,
                         child->exit_status ? "" : " without a log");
  if (*said && !child->timed_out) text_append(&reason, ": %s", said);
  json_t *log = failure(child->timed_out ? "timeout"
                        : child->signal  ? "crashed"
                                         : "failed",
                        reason);
  free(said);
  free(reason);
  return log;
}

static json_t *damaged_log(const Attempt *attempt, const sheaf_error *fault) {
  const bool placed = text_starts_with(fault->message, attempt->log_path);
  char *reason =
      text_format("its log%s", placed ? fault->message + strlen(attempt->log_path) : " is damaged");
  json_t *log = failure("failed", reason);
  free(reason);
  return log;
}

/* The child's own log, unless the way it ended speaks against that. */
static json_t *collect_log(const Attempt *attempt) {
  if (attempt->child.signal || !is_regular_file(attempt->log_path)) return child_failure(attempt);
  sheaf_error fault;
  json_t *log = load_json(attempt->log_path, &fault);
  if (!log)
    return attempt->child.exit_status ? child_failure(attempt) : damaged_log(attempt, &fault);
  if (json_is_object(log) && !(attempt->child.exit_status && claims_result(log))) return log;
  json_decref(log);
  return attempt->child.exit_status ? child_failure(attempt)
                                    : failure("failed", "its log is not a JSON object");
}

/* A scheduler signals all of a job's processes, in no fixed order. If the signal that ended the
 * child is meant for us too, it comes within this pause, and the sample is not held against the
 * solver. */
static void await_own_signal(const ChildResult *child, const json_t *log) {
  if (child->signal == SIGTERM || child->signal == SIGKILL || child->signal == SIGINT ||
      child->signal == SIGHUP || !strcmp(json_text_at(log, "status", ""), "interrupted"))
    sleep_seconds(1);
}

static json_t *run_attempt(Attempt *attempt, const char *input, sheaf_error *error) {
  const Launch *launch = attempt->launch;
  const bool peer = launch->configuration->solver != SOLVER_SHEAF;
  TextList words =
      build_command(launch, &(AdapterFiles){input, attempt->log_path, attempt->output_path});
  free(words.items[0]);
  words.items[0] = text_copy(launch->program->path);
  const ChildRequest request = {words.items, peer ? launch->plan->root : NULL,
                                attempt->messages_path, attempt->messages_path,
                                launch->plan->timeout};
  if (peer) attempt->monitor = peer_monitor_open(presumed_device(launch, NULL));
  char *devices = visible_device(launch->device);
  gpu_monitor_sample(attempt->monitor);
  const bool started = run_guarded(&request, devices, &attempt->child, error);
  gpu_monitor_sample(attempt->monitor);
  free(devices);
  text_list_free(&words);
  if (!started)
    return error->status == SHEAF_UNSUPPORTED ? failure("failed", error->message) : NULL;
  json_t *log = collect_log(attempt);
  await_own_signal(&attempt->child, log);
  return log;
}

/* Takes over `log`. The problem is loaded only now, and from the binary cache: memory that we held
 * while the peer started would count as the peer's. */
static json_t *verified_log(const Attempt *attempt, json_t *log, sheaf_error *error) {
  const PlanConfiguration *configuration = attempt->launch->configuration;
  json_object_update_missing_new(
      log, json_pack("{sI}", "peak_host_bytes", (json_int_t)attempt->child.peak_host_bytes));
  Input input;
  sheaf_error fault;
  const bool loaded =
      input_load(&input, attempt->launch->problem->input, &configuration->preparation, true, error);
  const bool same = loaded && (!strcmp(input.content_sha256.hex, attempt->launch->content_sha256) ||
                               problem_changed(attempt->launch->problem, error));
  const bool verified =
      same && verify_peer(log, configuration->options, input.problem, attempt->output_path, &fault);
  if (loaded) input_free(&input);
  if (verified) return log;
  json_decref(log);
  return same ? failure("failed", fault.message) : NULL;
}

static json_t *run_peer(Attempt *attempt, sheaf_error *error) {
  const Launch *launch = attempt->launch;
  PeerInput input;
  if (!peer_input_make(&input, launch->problem->input, &launch->configuration->preparation,
                       launch->scratch, error))
    return error->status == SHEAF_UNSUPPORTED ? failure("unsupported", error->message) : NULL;
  json_t *log = run_attempt(attempt, input.path, error);
  if (log && claims_result(log)) log = verified_log(attempt, log, error);
  if (log) json_object_set(log, "problem", input.record);
  peer_input_free(&input);
  return log;
}

static json_t *sample_record(const Attempt *attempt) {
  const Launch *launch = attempt->launch;
  json_t *command = json_array();
  for (size_t i = 0; i < attempt->command.count; i++)
    json_array_append_new(command, json_of_text(attempt->command.items[i]));
  json_t *record =
      json_pack("{ss ss sO so so sf}", "group", launch->configuration->group, "configuration",
                launch->configuration->label, "settings", launch->configuration->settings,
                "problem", json_of_text(launch->problem->name), "command", command, "wall_seconds",
                attempt->child.seconds);
  if (launch->device >= 0) json_object_set_new(record, "device", json_integer(launch->device));
  return record;
}

/* The plan, not the peer, says which cost was verified. */
static void complete_options(const PlanConfiguration *configuration, json_t *log) {
  static const char *const OBJECTIVE[] = {"loss", "loss_scale", "constant"};
  json_t *all = solver_options_record(configuration->options, false);
  json_t *given = solver_options_record(configuration->options, true);
  if (!json_is_object(json_object_get(log, "options")))
    json_object_set_new(log, "options", json_copy(given));
  for (size_t i = 0; i < COUNT_OF(OBJECTIVE); i++)
    json_object_set(json_object_get(log, "options"), OBJECTIVE[i],
                    json_object_get(all, OBJECTIVE[i]));
  json_object_set_new(log, "options_given", given);
  json_decref(all);
}

/* Adds what only `sheaf solve` writes by itself. */
static void complete_foreign_log(const Attempt *attempt, json_t *log) {
  const Launch *launch = attempt->launch;
  const PlanConfiguration *configuration = launch->configuration;
  const int32_t device =
      presumed_device(launch, json_text_at(json_object_get(log, "options"), "backend", NULL));
  json_t *environment = environment_record(device);
  json_t *libraries = json_object_get(json_object_get(log, "environment"), "libraries");
  if (configuration->solver != SOLVER_SHEAF) {
    json_object_set_new(environment, "libraries",
                        libraries ? json_incref(libraries) : json_object());
    json_object_set_new(environment, "peer_build", json_string(launch->program->hash.hex));
  }
  json_object_set_new(log, "environment", environment);
  complete_options(configuration, log);
  char *preparation = preparation_text(&configuration->preparation);
  json_object_update_missing_new(log, json_pack("{s{so ss ss} s[]}", "problem", "name",
                                                json_of_text(launch->problem->input),
                                                "content_sha256", launch->content_sha256,
                                                "preparation", preparation, "disturbed"));
  free(preparation);
  json_object_set_new(log, "format", json_integer(RUN_LOG_FORMAT));
  json_object_set_new(log, "solver",
                      json_string(configuration->solver == SOLVER_COMMAND
                                      ? adapter_solver_name(configuration)
                                      : json_text_at(configuration->settings, "solver", "sheaf")));
  if (device != NO_DEVICE) gpu_monitor_record(attempt->monitor, log);
}

/* A log that a report could not read is replaced by a failure, which says why. */
static json_t *vetted(const Attempt *attempt, json_t *log) {
  sheaf_error fault;
  Run run;
  const bool sound = run_read(attempt->log_path, log, &run, &fault);
  pool_free(&run.pool);
  if (sound) return log;
  json_decref(log);
  log = damaged_log(attempt, &fault);
  complete_foreign_log(attempt, log);
  return log;
}

json_t *launch_sample(const Launch *launch, sheaf_error *error) {
  const bool peer = launch->configuration->solver != SOLVER_SHEAF;
  Attempt attempt = {.launch = launch,
                     .log_path = text_format("%s/log.json", launch->scratch),
                     .output_path = text_format("%s/output.txt", launch->scratch),
                     .messages_path = text_format("%s/messages.txt", launch->scratch),
                     .command = build_command(launch, NULL)};
  remove_tree(attempt.log_path);
  remove_tree(attempt.output_path);
  json_t *log = launch->unsupported ? failure("unsupported", launch->unsupported)
                : peer              ? run_peer(&attempt, error)
                                    : run_attempt(&attempt, NULL, error);
  if (log) {
    if (peer || !json_object_get(log, "environment")) complete_foreign_log(&attempt, log);
    log = vetted(&attempt, log);
    json_object_set_new(log, "sample", sample_record(&attempt));
    json_object_set_new(json_object_get(log, "problem"), "name",
                        json_of_text(launch->problem->name));
  }
  gpu_monitor_close(attempt.monitor);
  text_list_free(&attempt.command);
  free(attempt.log_path);
  free(attempt.output_path);
  free(attempt.messages_path);
  return log;
}
