/* sheaf-ceres: Ceres Solver behind the protocol of a sweep's peers. It writes the part of the run
 * log that only the solver knows; the sweep completes the log and verifies the cost. */
#include "adjust.h"
#include "settings.h"

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <jansson.h>
#include <memory>
#include <sys/resource.h>

namespace {

enum { EXIT_FAILED = 1, EXIT_BAD_USAGE = 2 };

using Problem = std::unique_ptr<sheaf_problem, decltype(&sheaf_problem_free)>;

Problem read_problem(const std::string &path) {
  sheaf_problem *read = nullptr;
  sheaf_error error;
  const sheaf_status status = sheaf_problem_read(path.c_str(), &read, &error);
  if (status == SHEAF_OUT_OF_MEMORY) throw std::bad_alloc();
  if (status) throw BadUsage(error.message);
  Problem problem(read, sheaf_problem_free);
  if (sheaf_problem_format(read) != SHEAF_FORMAT_BAL)
    throw Unsupported("the Ceres driver takes BAL problems only");
  return problem;
}

void write_problem(sheaf_problem *problem, const Outcome &outcome, const std::string &path) {
  const sheaf_arrays &scene = *sheaf_problem_arrays(problem);
  std::vector<double> poses(6 * scene.pose_count);
  std::vector<double> intrinsics(scene.intrinsics_stride * scene.pose_count);
  for (int64_t i = 0; i < scene.pose_count; i++) {
    std::copy_n(&outcome.cameras[9 * i], 6, &poses[6 * i]);
    std::copy_n(&outcome.cameras[9 * i + 6], 3, &intrinsics[scene.intrinsics_stride * i]);
  }
  sheaf_error error;
  if (sheaf_problem_set_parameters(problem, poses.data(), intrinsics.data(), outcome.points.data(),
                                   &error) ||
      sheaf_problem_write(problem, path.c_str(), SHEAF_FORMAT_BAL, &error))
    throw std::runtime_error(error.message);
}

json_t *options_json(const Settings &settings) {
  json_t *options = json_object();
  for (const auto &[key, setting] : settings.values) {
    const char *name = key.c_str();
    json_t *value = nullptr;
    switch (setting.type) {
    case SettingType::Text: value = json_string(setting.value.c_str()); break;
    case SettingType::Boolean: value = json_boolean(settings.flag(name)); break;
    case SettingType::Integer: value = json_integer(settings.integer(name)); break;
    case SettingType::Number: value = json_real(settings.number(name)); break;
    }
    json_object_set_new(options, name, value);
  }
  return options;
}

json_t *steps_json(const std::vector<Step> &steps) {
  json_t *list = json_array();
  int iteration = 0;
  for (const Step &step : steps)
    json_array_append_new(list, json_pack("{si sf sb sf si sf}", "iteration", iteration++, "cost",
                                          step.cost, "accepted", step.accepted, "radius",
                                          step.radius, "linear_iterations", step.linear_iterations,
                                          "seconds", step.seconds));
  return list;
}

json_t *outcome_json(const Outcome &outcome, double read_seconds) {
  rusage usage = {};
  getrusage(RUSAGE_SELF, &usage);
  return json_pack(
      "{sf sf s{sf sf sf sf} sI s{s{ss ss ss}} so}", "initial_cost", outcome.initial_cost,
      "final_cost", outcome.final_cost, "seconds", "read", read_seconds, "context",
      outcome.context_seconds, "setup", outcome.setup_seconds, "solve", outcome.solve_seconds,
      "peak_host_bytes", json_int_t{1024} * usage.ru_maxrss, "environment", "libraries", "ceres",
      outcome.version.c_str(), "ceres_dense", outcome.dense_library.c_str(), "ceres_sparse",
      outcome.sparse_library.c_str(), "iterations", steps_json(outcome.steps));
}

/* Takes over `results`, which may be null. */
void write_log(const Settings &settings, const char *status, const char *reason, json_t *results) {
  json_t *log = json_pack("{si ss ss ss so}", "format", 1, "solver", "ceres", "status", status,
                          "reason", reason, "options", options_json(settings));
  if (results) json_object_update_new(log, results);
  const bool failed =
      !settings.log.empty() && json_dump_file(log, settings.log.c_str(), JSON_INDENT(1)) != 0;
  const char *cause = strerror(errno);
  json_decref(log);
  if (failed) throw std::runtime_error("cannot write " + settings.log + ": " + cause);
}

void run(const Settings &settings) {
  if (!settings.refusal.empty()) throw Unsupported(settings.refusal);
  const double began = clock_seconds();
  const Problem problem = read_problem(settings.input);
  const double read_seconds = clock_seconds() - began;

  const Outcome outcome = adjust(*sheaf_problem_arrays(problem.get()), settings);
  const char *status = sheaf_termination_name(outcome.termination);
  if (outcome.termination == SHEAF_FAILED) {
    write_log(settings, status, outcome.reason.c_str(), nullptr);
    throw std::runtime_error(outcome.reason);
  }
  if (!settings.output.empty()) write_problem(problem.get(), outcome, settings.output);
  write_log(settings, status, outcome.reason.c_str(), outcome_json(outcome, read_seconds));
  printf("%s: cost %.9g to %.9g; set-up %.3f s, solve %.3f s\n", status, outcome.initial_cost,
         outcome.final_cost, outcome.setup_seconds, outcome.solve_seconds);
}

void run_and_log_refusals(const Settings &settings) {
  try {
    run(settings);
  } catch (const Unsupported &error) {
    write_log(settings, "unsupported", error.what(), nullptr);
    throw BadUsage(error.what());
  } catch (const std::bad_alloc &) {
    write_log(settings, "out_of_memory", "Ceres ran out of host memory", nullptr);
    throw std::runtime_error("out of memory");
  }
}

} // namespace

int main(int argc, char **argv) {
  try {
    const Settings settings(argc, argv);
    if (settings.help)
      print_usage(stdout);
    else
      run_and_log_refusals(settings);
    return 0;
  } catch (const std::exception &error) {
    fprintf(stderr, "sheaf-ceres: %s\n", error.what());
    return dynamic_cast<const BadUsage *>(&error) ? EXIT_BAD_USAGE : EXIT_FAILED;
  }
}
