// sheaf-bench INPUT [OPTION=VALUE...] [--benchmark_...]: times each hot kernel and the parser.
#include "bench/subjects.h"

#include <benchmark/benchmark.h>

#include <iostream>
#include <memory>
#include <string>

namespace {

void run_subject(benchmark::State &state, Bench *bench, size_t subject) {
  Measurement last{};
  sheaf_error error{};
  while (state.KeepRunning()) {
    if (measure_subject(bench, subject, &last, &error) != SHEAF_OK) {
      state.SkipWithError(error.message);
      return;
    }
    state.SetIterationTime(last.seconds);
  }
  state.SetBytesProcessed(state.iterations() * static_cast<int64_t>(last.bytes));
  if (last.flops > 0)
    state.counters["flops_per_second"] = {last.flops,
                                          benchmark::Counter::kIsIterationInvariantRate};
}

void describe(const Bench *bench) {
  const sheaf_options *used = bench_options(bench);
  for (const char *name : {"backend", "precision"})
    benchmark::AddCustomContext(name, sheaf_options_get(used, name));
  benchmark::AddCustomContext("observations", std::to_string(bench_observations(bench)));
  sheaf_device_info device;
  if (std::string(sheaf_options_get(used, "backend")) == "cuda" &&
      sheaf_device_describe(std::stoi(sheaf_options_get(used, "device")), &device, nullptr) ==
          SHEAF_OK)
    benchmark::AddCustomContext("gpu", device.name);
}

int refuse(const char *message) {
  std::cerr << "sheaf-bench: " << message << '\n';
  return 2;
}

} // namespace

int main(int argc, char **argv) {
  benchmark::Initialize(&argc, argv);
  if (argc < 2) return refuse("usage: sheaf-bench INPUT [OPTION=VALUE...] [--benchmark_...]");
  sheaf_error error{};
  sheaf_options *made = nullptr;
  if (sheaf_options_create(&made, &error) != SHEAF_OK) return refuse(error.message);
  const std::unique_ptr<sheaf_options, decltype(&sheaf_options_free)> options(made,
                                                                              sheaf_options_free);
  for (int i = 2; i < argc; i++) {
    const std::string setting = argv[i];
    const size_t equals = setting.find('=');
    const char *value = equals == std::string::npos ? nullptr : argv[i] + equals + 1;
    if (sheaf_options_set(made, setting.substr(0, equals).c_str(), value, &error) != SHEAF_OK)
      return refuse(error.message);
  }
  const std::unique_ptr<Bench, decltype(&bench_close)> bench(bench_open(argv[1], made, &error),
                                                             bench_close);
  if (!bench) return refuse(error.message);
  describe(bench.get());
  for (size_t subject = 0; subject_name(subject); subject++)
    benchmark::RegisterBenchmark(subject_name(subject), run_subject, bench.get(), subject)
        ->UseManualTime()
        ->Unit(benchmark::kMicrosecond);
  benchmark::RunSpecifiedBenchmarks();
  benchmark::Shutdown();
  return 0;
}
