#include "cli/solve_run.h"

#include "cli/commands.h"
#include "cli/destinations.h"
#include "cli/interruption.h"
#include "common/clock.h"
#include "common/json.h"
#include "common/memory.h"
#include "common/message.h"
#include "common/task.h"
#include "common/text.h"
#include "ranks/job.h"
#include "ranks/record.h"

#include <omp.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>

static double number_option(const sheaf_options *options, const char *name) {
  double value = 0;
  text_to_number(sheaf_options_get(options, name), &value);
  return value;
}

typedef struct DeviceStart {
  const SolveRequest *request;
  RunFacts *facts;
  sheaf_error error;
} DeviceStart;

static void *start_device(void *argument) {
  DeviceStart *start = argument;
  const sheaf_options *options = start->request->options;
  RunFacts *facts = start->facts;
  const double began = monotonic_seconds();
  const bool started = sheaf_device_start(options, &start->error) == SHEAF_OK;
  facts->context_seconds = monotonic_seconds() - began;
  if (!started || !strcmp(sheaf_options_get(options, "backend"), "cpu") || !sheaf_device_count())
    return NULL;
  facts->device = (int32_t)number_option(options, "device");
  sheaf_device_info info;
  if (start->request->log_path && sheaf_device_describe(facts->device, &info, NULL) == SHEAF_OK)
    facts->monitor = gpu_monitor_open(info.pci_bus_id);
  return NULL;
}

static bool shows_errors(const SolveRequest *request) {
  return !request->quiet || request->log_path;
}

/* A CUDA context takes about as long to start as a large problem takes to read. */
static void load_beside_device_start(SolveRun *run) {
  const SolveRequest *request = run->request;
  RunFacts *facts = &run->facts;
  DeviceStart start = {.request = request, .facts = facts};
  const SideTask starting = side_task_start(start_device, &start);
  const bool loaded = input_load(&facts->input, request->input, &request->preparation,
                                 request->log_path || request->identify, &facts->error);
  if (loaded && shows_errors(request))
    plain_cost_and_errors(sheaf_problem_arrays(facts->input.problem), (PlainLoss){0},
                          &facts->errors_before);
  side_task_finish(starting);
  if (!loaded) {
    facts->input.name = text_copy(request->input);
    run->refused = facts->error.status != SHEAF_OUT_OF_MEMORY;
  } else if (check_output_destination(request, &facts->input, &facts->error)) {
    facts->error = start.error;
  } else {
    run->refused = true;
  }
}

SolveRun *solve_run_start(const SolveRequest *request) {
  /* A reader that has gone, or a limit on file sizes, must not cost the result. */
  signal(SIGPIPE, SIG_IGN);
  signal(SIGXFSZ, SIG_IGN);
  /* Reading, checking and writing keep to the solver's share of the machine. */
  const int threads = (int)number_option(request->options, "num_threads");
  if (threads > 0 && threads < omp_get_max_threads()) omp_set_num_threads(threads);
  SolveRun *run = must_allocate(1, sizeof *run);
  run->request = request;
  run->facts = (RunFacts){.options = request->options, .device = NO_DEVICE};
  run->refused = sheaf_options_check(request->options, &run->facts.error) != SHEAF_OK ||
                 !job_prepare(request->options, &run->facts.error) ||
                 !check_log_destination(request, &run->facts.error);
  if (!run->refused) load_beside_device_start(run);
  job_agree(&run->facts.error);
  return run;
}

static bool after_iteration(const sheaf_iteration *iteration, void *user) {
  SolveRun *run = user;
  if (!run->request->quiet) iteration_table_add(&run->table, iteration);
  return !was_interrupted();
}

static void set_up_and_solve(SolveRun *run) {
  RunFacts *facts = &run->facts;
  sheaf_error *error = &facts->error;
  error->status = job_create_solver(facts->input.problem, facts->options, &run->solver, error);
  if (error->status != SHEAF_OK) return;
  sheaf_solver_set_callback(run->solver, after_iteration, run);
  error->status = sheaf_solver_solve(run->solver, error);
  if (error->status == SHEAF_OK || error->status == SHEAF_SOLVE_FAILED)
    facts->summary = sheaf_solver_summary(run->solver);
}

static void verify_cost(RunFacts *facts, bool with_errors) {
  const sheaf_arrays *arrays = sheaf_problem_arrays(facts->input.problem);
  const sheaf_options *options = facts->summary->options;
  PlainLoss loss = {0};
  plain_loss_named(sheaf_options_get(options, "loss"), number_option(options, "loss_scale"), &loss);
  facts->verified_cost = with_errors ? plain_cost_and_errors(arrays, loss, &facts->errors_after)
                                     : plain_cost(arrays, loss);
  if (costs_mismatch(facts->summary->final_cost, facts->verified_cost))
    complain("warning: the solver's final cost is %.9e, but its parameters give %.9e",
             facts->summary->final_cost, facts->verified_cost);
}

void solve_run_minimize(SolveRun *run) {
  RunFacts *facts = &run->facts;
  if (facts->error.status != SHEAF_OK) return;
  catch_interruptions();
  gpu_monitor_sample(facts->monitor);
  set_up_and_solve(run);
  gpu_monitor_sample(facts->monitor);
  iteration_table_flush(&run->table);
  facts->peak_host_bytes = peak_host_bytes();
  if (facts->error.status == SHEAF_BAD_INPUT) locate_error(&facts->error, facts->input.name);
  if (!facts->summary || !job_leads()) return;

  if (!strcmp(sheaf_options_get(facts->summary->options, "backend"), "cpu"))
    facts->device = NO_DEVICE;
  verify_cost(facts, shows_errors(run->request));
  if (run->request->quiet) return;
  print_solve_summary(facts);
  print_ranks(run->solver);
}

static json_t *record_of(const SolveRun *run) {
  json_t *log = must_have(run_log_record(&run->facts));
  add_ranks_record(log, run->solver);
  return log;
}

static int write_files(const SolveRun *run, const json_t *log) {
  const SolveRequest *request = run->request;
  int status = EXIT_DONE;
  sheaf_error error;
  fflush(stdout);
  if (request->output_path && run->facts.error.status == SHEAF_OK &&
      sheaf_problem_write(run->facts.input.problem, request->output_path, SHEAF_FORMAT_AUTO,
                          &error) != SHEAF_OK)
    status = report_error(&error);
  if (log && !(make_log_folder(request, &error) && save_json(request->log_path, log, &error)))
    status = report_error(&error);
  return status;
}

int solve_run_finish(SolveRun *run) {
  json_t *log = !run->refused && run->request->log_path ? record_of(run) : NULL;
  /* First, so that a solve that only just fitted leaves room to write its result. */
  if (run->solver) sheaf_solver_free(run->solver);
  int status = run->refused ? EXIT_DONE : write_files(run, log);
  json_decref(log);
  if (run->facts.error.status != SHEAF_OK) status = job_report_error(&run->facts.error);
  gpu_monitor_close(run->facts.monitor);
  input_free(&run->facts.input);
  free(run);
  return status;
}
