#include "runlog/gpu_monitor.h"

#include "common/json.h"
#include "common/memory.h"
#include "common/text.h"

#include <dlfcn.h>
#include <math.h>
#include <stdint.h>
#include <stdlib.h>

/* The part of NVML's stable interface that is used here. Every function returns 0 for success. */
enum { NVML_CLOCK_SM = 1, NVML_CLOCK_MEMORY = 2, NVML_TEMPERATURE_GPU = 0 };
typedef int NvmlCall(void);
typedef int NvmlDriverVersion(char *text, unsigned capacity);
typedef int NvmlFindDevice(const char *pci_bus_id, void **device);
typedef int NvmlReadSensor(void *device, int sensor, unsigned *value);
typedef int NvmlReadCounter(void *device, unsigned long long *value);
typedef int NvmlListProcesses(void *device, unsigned *count, void *processes);
#define NVML(library, Type, name) ((Type *)dlsym(library, name))

static const struct {
  unsigned long long bit;
  const char *name;
  bool disturbs;
} THROTTLE_REASONS[] = {
    {0x01, "gpu_idle", false},           {0x02, "application_clocks", false},
    {0x04, "sw_power_cap", true},        {0x08, "hw_slowdown", true},
    {0x10, "sync_boost", false},         {0x20, "sw_thermal_slowdown", true},
    {0x40, "hw_thermal_slowdown", true}, {0x80, "hw_power_brake", true},
    {0x100, "display_clocks", false},
};

/* What the card does not report is NaN. */
struct GpuMonitor {
  void *library, *device;
  unsigned own_processes;
  double sm_mhz, memory_mhz, temperature; /* at the last sample */
  double first_joules, last_joules;
  double other_processes;              /* the most at any sample */
  unsigned long long throttle_reasons; /* at any sample */
};

static void *start_nvml(void) {
  void *library = dlopen("libnvidia-ml.so.1", RTLD_LAZY | RTLD_NODELETE);
  NvmlCall *start = library ? NVML(library, NvmlCall, "nvmlInit_v2") : NULL;
  if (start && start() == 0) return library;
  if (library) dlclose(library);
  return NULL;
}

static void stop_nvml(void *library) {
  if (!library) return;
  NvmlCall *stop = NVML(library, NvmlCall, "nvmlShutdown");
  if (stop) stop();
  dlclose(library);
}

char *gpu_driver_version(void) {
  void *library = start_nvml();
  NvmlDriverVersion *ask =
      library ? NVML(library, NvmlDriverVersion, "nvmlSystemGetDriverVersion") : NULL;
  char version[96] = "";
  const bool known = ask && ask(version, sizeof version) == 0;
  stop_nvml(library);
  return known ? text_copy(version) : NULL;
}

GpuMonitor *gpu_monitor_open(const char *pci_bus_id) {
  GpuMonitor monitor = {
      .library = start_nvml(), .own_processes = 1, .first_joules = NAN, .other_processes = NAN};
  if (!monitor.library) return NULL;
  NvmlFindDevice *find = NVML(monitor.library, NvmlFindDevice, "nvmlDeviceGetHandleByPciBusId_v2");
  if (find && find(pci_bus_id, &monitor.device) == 0) return must_copy(&monitor, 1, sizeof monitor);
  stop_nvml(monitor.library);
  return NULL;
}

GpuMonitor *gpu_monitor_watch(const char *pci_bus_id) {
  GpuMonitor *monitor = gpu_monitor_open(pci_bus_id);
  if (monitor) monitor->own_processes = 0;
  return monitor;
}

void gpu_monitor_close(GpuMonitor *monitor) {
  if (monitor) stop_nvml(monitor->library);
  free(monitor);
}

static double read_sensor(const GpuMonitor *monitor, const char *function, int sensor) {
  NvmlReadSensor *ask = NVML(monitor->library, NvmlReadSensor, function);
  unsigned value = 0;
  return ask && ask(monitor->device, sensor, &value) == 0 ? (double)value : NAN;
}

static bool read_counter(const GpuMonitor *monitor, const char *function,
                         unsigned long long *value) {
  NvmlReadCounter *ask = NVML(monitor->library, NvmlReadCounter, function);
  return ask && ask(monitor->device, value) == 0;
}

/* In a container or a virtual machine the driver's process ids are not ours. But one of the listed
 * processes is this one, so only their number is read. */
static double count_other_processes(const GpuMonitor *monitor) {
  enum { MOST_PROCESSES = 256, WORDS_EACH = 8 };
  uint64_t processes[MOST_PROCESSES][WORDS_EACH];
  unsigned count = MOST_PROCESSES;
  NvmlListProcesses *list =
      NVML(monitor->library, NvmlListProcesses, "nvmlDeviceGetComputeRunningProcesses_v3");
  if (!list || list(monitor->device, &count, processes) != 0 || count < monitor->own_processes)
    return NAN;
  return count - monitor->own_processes;
}

void gpu_monitor_sample(GpuMonitor *monitor) {
  if (!monitor) return;
  unsigned long long value = 0;
  if (read_counter(monitor, "nvmlDeviceGetCurrentClocksThrottleReasons", &value))
    monitor->throttle_reasons |= value;
  monitor->sm_mhz = read_sensor(monitor, "nvmlDeviceGetClockInfo", NVML_CLOCK_SM);
  monitor->memory_mhz = read_sensor(monitor, "nvmlDeviceGetClockInfo", NVML_CLOCK_MEMORY);
  monitor->temperature = read_sensor(monitor, "nvmlDeviceGetTemperature", NVML_TEMPERATURE_GPU);
  const bool metered = read_counter(monitor, "nvmlDeviceGetTotalEnergyConsumption", &value);
  monitor->last_joules = metered ? (double)value / 1000 : NAN;
  if (isnan(monitor->first_joules)) monitor->first_joules = monitor->last_joules;
  monitor->other_processes = fmax(monitor->other_processes, count_other_processes(monitor));
}

static json_t *whole_or_null(double value) {
  return isnan(value) ? json_null() : json_integer((json_int_t)value);
}

void gpu_monitor_record(const GpuMonitor *monitor, json_t *log) {
  if (!monitor) return;
  json_t *reasons = json_array(), *disturbed = json_object_get(log, "disturbed");
  for (size_t i = 0; i < COUNT_OF(THROTTLE_REASONS); i++) {
    if (!(monitor->throttle_reasons & THROTTLE_REASONS[i].bit)) continue;
    json_array_append_new(reasons, json_string(THROTTLE_REASONS[i].name));
    if (THROTTLE_REASONS[i].disturbs)
      json_array_append_new(disturbed, json_sprintf("throttled: %s", THROTTLE_REASONS[i].name));
  }
  if (monitor->other_processes > 0)
    json_array_append_new(disturbed, json_string("other processes on the GPU"));
  json_object_set_new(log, "gpu_state",
                      json_pack("{so so so so so so}", "sm_mhz", whole_or_null(monitor->sm_mhz),
                                "memory_mhz", whole_or_null(monitor->memory_mhz), "temperature_c",
                                whole_or_null(monitor->temperature), "throttle_reasons", reasons,
                                "energy_joules",
                                json_of_number(monitor->last_joules - monitor->first_joules),
                                "other_processes", whole_or_null(monitor->other_processes)));
}
