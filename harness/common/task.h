/* Work that runs beside the caller, or at once if no thread can be had. */
#pragma once

#include <pthread.h>
#include <stdbool.h>

typedef struct SideTask {
  pthread_t thread;
  bool running;
} SideTask;

static inline SideTask side_task_start(void *work(void *), void *argument) {
  SideTask task;
  task.running = pthread_create(&task.thread, NULL, work, argument) == 0;
  if (!task.running) work(argument);
  return task;
}

/* Does nothing for {0}. */
static inline void side_task_finish(SideTask task) {
  if (task.running) pthread_join(task.thread, NULL);
}
