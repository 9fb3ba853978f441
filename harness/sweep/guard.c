/* Between us and the child stands a guard process. It has a process group of its own, so it
 * survives a SIGKILL to ours; the kernel tells it of our death; and as a subreaper it inherits all
 * of the child's orphans, also those that left the group. */
#include "sweep/guard.h"

#include "common/clock.h"
#include "common/memory.h"
#include "common/message.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

/* Shared between us and the guard. */
typedef struct Report {
  ChildResult result;
  sheaf_error error;
  volatile sig_atomic_t complete, signal;
} Report;

static Report *guards_report;

static bool kill_children(void) {
  char list[4096];
  const int file = open("/proc/thread-self/children", O_RDONLY | O_CLOEXEC);
  if (file < 0) return false;
  const ssize_t size = read(file, list, sizeof list);
  close(file);
  pid_t child = 0;
  for (ssize_t i = 0; i < size; i++) {
    if (list[i] == ' ' && child > 0) kill(child, SIGKILL);
    child = list[i] == ' ' ? 0 : 10 * child + (list[i] - '0');
  }
  return size > 0;
}

/* Also a signal handler. A dead child's own children become the guard's, and die in turn. */
static void end_guard(int number) {
  guards_report->signal = number;
  while (kill_children()) wait(NULL);
  kill(-getpid(), SIGKILL);
  _exit(1);
}

static void become_guard(ChildRequest request, const char *devices, pid_t parent, Report *report) {
  static const int SIGNALS[] = {SIGALRM, SIGHUP, SIGINT, SIGTERM};
  guards_report = report;
  struct sigaction action = {.sa_handler = end_guard};
  sigfillset(&action.sa_mask);
  for (size_t i = 0; i < COUNT_OF(SIGNALS); i++) sigaction(SIGNALS[i], &action, NULL);
  sigprocmask(SIG_UNBLOCK, &action.sa_mask, NULL);
  setpgid(0, 0);
  prctl(PR_SET_NAME, "sample-guard"); /* so that `killall sheaf` leaves it to do its work */
  prctl(PR_SET_CHILD_SUBREAPER, 1);
  prctl(PR_SET_PDEATHSIG, SIGTERM);
  if (getppid() != parent) end_guard(SIGTERM);
  if (devices) setenv("CUDA_VISIBLE_DEVICES", devices, 1);

  /* A timer, since polling would take time from a solver that uses every core. */
  const int64_t microseconds = (int64_t)(request.timeout_seconds * 1e6);
  const struct itimerval timer = {.it_value = {microseconds / 1000000, microseconds % 1000000}};
  setitimer(ITIMER_REAL, &timer, NULL);
  request.timeout_seconds = 0;
  run_child(&request, &report->result, &report->error);
  report->complete = true;
  sigprocmask(SIG_BLOCK, &action.sa_mask, NULL);
  end_guard(0);
}

bool run_guarded(const ChildRequest *request, const char *devices, ChildResult *result,
                 sheaf_error *error) {
  Report *report =
      mmap(NULL, sizeof *report, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  must_have(report == MAP_FAILED ? NULL : report);
  fflush(NULL);
  const double start = monotonic_seconds();
  const pid_t parent = getpid(), guard = fork();
  if (guard == 0) become_guard(*request, devices, parent, report);
  if (guard < 0)
    set_error(&report->error, SHEAF_OUT_OF_MEMORY, "cannot start a process: %s", strerror(errno));
  else
    TEMP_FAILURE_RETRY(waitpid(guard, NULL, 0));
  *result = report->complete ? report->result
                             : (ChildResult){.exit_status = -1,
                                             .signal = report->signal ? report->signal : SIGKILL,
                                             .timed_out = report->signal == SIGALRM,
                                             .seconds = monotonic_seconds() - start};
  const bool started = report->error.status == SHEAF_OK;
  if (!started) *error = report->error;
  munmap(report, sizeof *report);
  return started;
}
