#include "runlog/run_log.h"

#include "common/json.h"
#include "common/text.h"

#include <string.h>

static json_t *typed_value(sheaf_option_type type, const char *text) {
  int64_t integer = 0;
  double number = 0;
  if (type == SHEAF_OPTION_BOOLEAN) return json_boolean(!strcmp(text, "true"));
  if (type == SHEAF_OPTION_INTEGER && text_to_integer(text, &integer)) return json_integer(integer);
  if (type == SHEAF_OPTION_NUMBER && text_to_number(text, &number)) return json_real(number);
  return json_string(text);
}

json_t *solver_options_record(const sheaf_options *options, bool only_given) {
  json_t *record = json_object();
  const sheaf_option_info *option;
  for (size_t i = 0; (option = sheaf_option_at(i)); i++)
    if (!only_given || sheaf_options_given(options, option->name))
      json_object_set_new(record, option->name,
                          typed_value(option->type, sheaf_options_get(options, option->name)));
  return record;
}

static void put_number(json_t *record, const char *key, double value) {
  json_object_set_new(record, key, json_of_number(value));
}

static void put_integer(json_t *record, const char *key, int64_t value) {
  json_object_set_new(record, key, json_integer(value));
}

static json_t *iteration_record(const sheaf_iteration *step) {
  json_t *record = json_pack("{si so sb}", "iteration", step->iteration, "cost",
                             json_of_number(step->cost), "accepted", step->accepted);
  put_number(record, "radius", step->radius);
  put_integer(record, "linear_iterations", step->linear_iterations);
  put_number(record, "seconds", step->seconds);
  put_number(record, "cost_change", step->cost_change);
  put_number(record, "gradient_norm", step->gradient_norm);
  put_number(record, "step_norm", step->step_norm);
  put_number(record, "ratio", step->ratio);
  if (step->breakdown) json_object_set_new(record, "breakdown", json_of_text(step->breakdown));
  return record;
}

static json_t *phase_record(const sheaf_phase *phase) {
  json_t *record = json_pack("{ss sI}", "name", phase->name, "calls", (json_int_t)phase->calls);
  put_number(record, "seconds", phase->seconds);
  put_number(record, "bytes", phase->bytes);
  return record;
}

static json_t *errors_record(PixelErrors errors) {
  return json_pack("{so so}", "rms", json_of_number(errors.rms), "median",
                   json_of_number(errors.median));
}

static void add_results(json_t *log, const RunFacts *run) {
  const sheaf_summary *summary = run->summary;
  put_number(log, "initial_cost", summary->initial_cost);
  put_number(log, "final_cost", summary->final_cost);
  put_number(log, "verified_cost", run->verified_cost);
  json_object_set_new(log, "cost_mismatch",
                      json_boolean(costs_mismatch(summary->final_cost, run->verified_cost)));
  json_object_set_new(log, "reprojection_error",
                      json_pack("{so so}", "initial", errors_record(run->errors_before), "final",
                                errors_record(run->errors_after)));
  put_integer(log, "peak_device_bytes", (int64_t)summary->peak_device_bytes);

  json_t *phases = json_array(), *iterations = json_array();
  for (size_t i = 0; i < summary->phase_count; i++)
    json_array_append_new(phases, phase_record(&summary->phases[i]));
  for (size_t i = 0; i < summary->iteration_count; i++)
    json_array_append_new(iterations, iteration_record(&summary->iterations[i]));
  json_object_set_new(log, "phases", phases);
  json_object_set_new(log, "iterations", iterations);
}

static json_t *seconds_record(const RunFacts *run) {
  json_t *seconds = json_object();
  put_number(seconds, "context", run->context_seconds);
  put_number(seconds, "read", run->input.read_seconds);
  if (run->summary) put_number(seconds, "setup", run->summary->setup_seconds);
  if (run->summary) put_number(seconds, "solve", run->summary->solve_seconds);
  return seconds;
}

static const char *status_name(const RunFacts *run) {
  switch (run->error.status) {
  case SHEAF_OK:
    return sheaf_termination_name(run->summary ? run->summary->termination : SHEAF_FAILED);
  case SHEAF_BAD_OPTION:
  case SHEAF_UNSUPPORTED: return "unsupported";
  case SHEAF_OUT_OF_MEMORY: return "out_of_memory";
  default: return "failed";
  }
}

json_t *run_log_record(const RunFacts *run) {
  const sheaf_options *used = run->summary ? run->summary->options : run->options;
  const char *reason =
      run->summary && run->error.status == SHEAF_OK ? run->summary->reason : run->error.message;
  json_t *log = json_pack(
      "{si ss so so so so ss so so sI s[]}", "format", RUN_LOG_FORMAT, "solver", "sheaf", "problem",
      input_record(&run->input), "options", solver_options_record(used, false), "options_given",
      solver_options_record(run->options, true), "environment", environment_record(run->device),
      "status", status_name(run), "reason", json_of_text(reason), "seconds", seconds_record(run),
      "peak_host_bytes", (json_int_t)run->peak_host_bytes, "disturbed");
  if (!run->summary) return log;
  gpu_monitor_record(run->monitor, log);
  add_results(log, run);
  return log;
}
