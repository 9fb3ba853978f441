#include "runlog/environment.h"

#include "common/files.h"
#include "common/json.h"
#include "common/text.h"
#include "runlog/gpu_monitor.h"

#include <limits.h>
#include <link.h>
#include <omp.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/utsname.h>

extern const char BUILD_COMMIT[], BUILD_FLAGS[];

/* The value of the first line "KEY: VALUE" in a file of /proc, or NULL. */
static char *system_value(const char *path, const char *key) {
  char *text = load_file(path, NULL, NULL), *rest = text, *value = NULL;
  for (char *line; !value && (line = strsep(&rest, "\n"));)
    if (text_starts_with(line, key))
      value = text_copy(line + strlen(key) + strspn(line + strlen(key), ": \t"));
  free(text);
  return value;
}

/* getrusage comes second because its peak starts from that of the process that started us. */
uint64_t peak_host_bytes(void) {
  struct rusage usage = {0};
  getrusage(RUSAGE_SELF, &usage);
  char *value = system_value("/proc/self/status", "VmHWM");
  const uint64_t kibibytes = value ? strtoull(value, NULL, 10) : (uint64_t)usage.ru_maxrss;
  free(value);
  return 1024 * kibibytes;
}

/* A numerical library's file, with links followed, tells its version and its maker. */
static int add_library(struct dl_phdr_info *loaded, size_t size, void *libraries) {
  static const char *const NAMES[] = {"cudart", "cublas",  "cusparse", "cusolver", "nccl",
                                      "mpi",    "cholmod", "lapack",   "blas",     "openblas",
                                      "gomp",   "omp",     NULL};
  (void)size;
  for (const char *const *name = NAMES; *name; name++) {
    char *file = text_format("/lib%s.so", *name);
    char path[PATH_MAX];
    if (strstr(loaded->dlpi_name, file) && realpath(loaded->dlpi_name, path)) {
      char *folder = parent_folder(path);
      const bool switchable = !strcmp(*name, "blas") || !strcmp(*name, "lapack");
      const char *start = switchable ? path + (basename(folder) - folder) : basename(path);
      json_object_set_new(libraries, *name, json_of_text(start));
      free(folder);
    }
    free(file);
  }
  return 0;
}

static json_t *cuda_version(int32_t version) {
  return json_sprintf("%d.%d", version / 1000, version % 1000 / 10);
}

static void add_device(json_t *record, int32_t device) {
  sheaf_device_info info;
  if (device == NO_DEVICE || sheaf_device_describe(device, &info, NULL) != SHEAF_OK) return;
  char *driver = gpu_driver_version();
  json_object_update_new(record, json_pack("{so so so so si sI}", "gpu", json_of_text(info.name),
                                           "driver", json_of_text(driver ? driver : "unknown"),
                                           "cuda", cuda_version(info.runtime_version),
                                           "driver_cuda", cuda_version(info.driver_version),
                                           "compute_capability", info.compute_capability,
                                           "gpu_memory_bytes", (json_int_t)info.memory_bytes));
  free(driver);
}

json_t *environment_record(int32_t device) {
  struct utsname system = {0};
  uname(&system);
  char *cpu = system_value("/proc/cpuinfo", "model name");
  json_t *libraries = json_object();
  dl_iterate_phdr(add_library, libraries);
  json_t *record = json_pack("{ss ss so so so si ss ss ss so}", "version", sheaf_version(),
                             "commit", BUILD_COMMIT, "build_flags", json_of_text(BUILD_FLAGS),
                             "host", json_of_text(system.nodename), "cpu",
                             json_of_text(cpu ? cpu : system.machine), "cores", omp_get_num_procs(),
                             "gpu", "", "driver", "", "cuda", "", "libraries", libraries);
  add_device(record, device);
  free(cpu);
  return record;
}
