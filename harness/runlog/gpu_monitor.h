/* The state of a GPU around a solve, from NVML. That library comes with the driver, so it is loaded
 * at run time. */
#pragma once

#include <jansson.h>

typedef struct GpuMonitor GpuMonitor;

/* For a card on which this process has a context. NULL without NVML; the others accept that. */
GpuMonitor *gpu_monitor_open(const char *pci_bus_id);
/* For a card that another process is about to use. */
GpuMonitor *gpu_monitor_watch(const char *pci_bus_id);
void gpu_monitor_close(GpuMonitor *monitor);

/* Call this before the work and after it. */
void gpu_monitor_sample(GpuMonitor *monitor);

/* Sets a run log's `gpu_state`, and adds to its array `disturbed`. */
void gpu_monitor_record(const GpuMonitor *monitor, json_t *log);

/* Such as "580.65.06", or NULL. The caller frees it. */
char *gpu_driver_version(void);
