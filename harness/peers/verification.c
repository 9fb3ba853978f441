#include "peers/verification.h"

#include "common/files.h"
#include "common/json.h"
#include "common/memory.h"
#include "common/message.h"
#include "common/text.h"
#include "runlog/run_log.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

static bool write_input(const char *problem, const Preparation *preparation, const char *path,
                        const char *record_path, sheaf_error *error) {
  Input input;
  if (!input_load(&input, problem, preparation, true, error)) return false;
  json_t *record = input_record(&input);
  const bool written =
      (input.format == SHEAF_FORMAT_BAL ||
       set_error(error, SHEAF_UNSUPPORTED, "peers take BAL problems only")) &&
      sheaf_problem_write(input.problem, path, SHEAF_FORMAT_BAL, error) == SHEAF_OK &&
      save_json(record_path, record, error);
  json_decref(record);
  input_free(&input);
  return written;
}

/* A peer that refines its input in place would spoil the next run's. */
static bool is_untouched(const char *path, const char *record_path) {
  struct stat file, record;
  if (stat(path, &file) != 0 || stat(record_path, &record) != 0) return false;
  return file.st_mtim.tv_sec != record.st_mtim.tv_sec
             ? file.st_mtim.tv_sec < record.st_mtim.tv_sec
             : file.st_mtim.tv_nsec <= record.st_mtim.tv_nsec;
}

bool peer_input_make(PeerInput *input, const char *problem, const Preparation *preparation,
                     const char *scratch, sheaf_error *error) {
  char *text = preparation_text(preparation);
  const Sha256 tag = sha256_of_bytes(text, strlen(text));
  char *record_path = text_format("%s/input-%.16s.json", scratch, tag.hex);
  *input = (PeerInput){.path = text_format("%s/input-%.16s.txt", scratch, tag.hex)};
  if (is_untouched(input->path, record_path) ||
      write_input(problem, preparation, input->path, record_path, error))
    input->record = load_json(record_path, error);
  free(text);
  free(record_path);
  if (!input->record) free(input->path);
  return input->record;
}

void peer_input_free(PeerInput *input) {
  free(input->path);
  json_decref(input->record);
}

bool claims_result(const json_t *log) {
  for (sheaf_termination end = SHEAF_CONVERGED; end <= SHEAF_TIME_LIMIT; end++)
    if (!strcmp(json_text_at(log, "status", ""), sheaf_termination_name(end))) return true;
  return false;
}

/* Columns first to last of each row, beyond what single precision explains. */
static bool moved(const double *before, const double *after, int64_t rows, int64_t stride,
                  int first, int last) {
  for (int64_t row = 0; row < rows; row++)
    for (int64_t i = row * stride + first; i <= row * stride + last; i++)
      if (fabs(after[i] - before[i]) > 1e-6 * fabs(before[i]) + 1e-12) return true;
  return false;
}

static bool keeps_constants(const sheaf_arrays *before, const sheaf_arrays *after,
                            const char *constant) {
  const bool all = strstr(constant, "intrinsics");
  const int first = all || strstr(constant, "focal") ? 0 : 1;
  const int last = all || strstr(constant, "distortion") ? 2 : 0;
  return !moved(before->intrinsics, after->intrinsics, before->camera_count,
                before->intrinsics_stride, first, last) &&
         !(strstr(constant, "poses") &&
           moved(before->poses, after->poses, before->pose_count, 6, 0, 5)) &&
         !(strstr(constant, "points") &&
           moved(before->points, after->points, before->point_count, 3, 0, 2));
}

/* Without a history the whole solve counts as one step, at whose end the cost was reached. */
static void complete_history(json_t *log, double initial) {
  json_object_update_missing_new(log, json_pack("{so}", "initial_cost", json_of_number(initial)));
  if (json_array_size(json_object_get(log, "iterations"))) return;
  json_object_set_new(log, "iterations",
                      json_pack("[{si so sf} {si sO* sO*}]", "iteration", 0, "cost",
                                json_of_number(initial), "seconds", 0.0, "iteration", 1, "cost",
                                json_object_get(log, "final_cost"), "seconds",
                                json_object_get(json_object_get(log, "seconds"), "solve")));
}

/* Times to a target are read from the history, so that may claim no more than was verified. */
static bool history_overclaims(const json_t *log, double verified) {
  const json_t *steps = json_object_get(log, "iterations");
  for (size_t i = 0; i < json_array_size(steps); i++) {
    const double cost = json_number_at(json_array_get(steps, i), "cost", verified);
    if (cost < verified && costs_mismatch(cost, verified)) return true;
  }
  return false;
}

static bool verify_answer(json_t *log, const sheaf_options *options, const sheaf_problem *input,
                          const sheaf_problem *output, sheaf_error *error) {
  const sheaf_arrays *before = sheaf_problem_arrays(input), *after = sheaf_problem_arrays(output);
  if (sheaf_problem_format(output) != SHEAF_FORMAT_BAL || after->pose_count != before->pose_count ||
      after->point_count != before->point_count)
    return set_error(error, SHEAF_BAD_INPUT, "its output has not the input's cameras and points");
  const char *constant = sheaf_options_get(options, "constant");
  if (!keeps_constants(before, after, constant))
    return set_error(error, SHEAF_BAD_INPUT, "it did not keep to constant = %s", constant);
  PlainLoss loss = {0};
  text_to_number(sheaf_options_get(options, "loss_scale"), &loss.scale);
  plain_loss_named(sheaf_options_get(options, "loss"), loss.scale, &loss);
  sheaf_arrays answer = *before;
  answer.poses = after->poses;
  answer.intrinsics = after->intrinsics;
  answer.points = after->points;
  const double verified = plain_cost(&answer, loss);
  complete_history(log, plain_cost(before, loss));
  json_object_set_new(log, "verified_cost", json_of_number(verified));
  json_object_set_new(
      log, "cost_mismatch",
      json_boolean(costs_mismatch(json_number_at(log, "final_cost", NAN), verified) ||
                   history_overclaims(log, verified)));
  return true;
}

bool verify_peer(json_t *log, const sheaf_options *options, const sheaf_problem *input,
                 const char *output_path, sheaf_error *error) {
  if (!is_regular_file(output_path))
    return set_error(error, SHEAF_BAD_INPUT, "it wrote no refined problem to {output}");
  sheaf_problem *output = NULL;
  const bool verified = sheaf_problem_read(output_path, &output, error) == SHEAF_OK &&
                        verify_answer(log, options, input, output, error);
  sheaf_problem_free(output);
  return verified;
}

GpuMonitor *peer_monitor_open(int32_t device) {
  sheaf_device_info info;
  if (device == NO_DEVICE || sheaf_device_describe(device, &info, NULL) != SHEAF_OK) return NULL;
  return gpu_monitor_watch(info.pci_bus_id);
}
