#include "common/process.h"

#include "common/clock.h"
#include "common/files.h"
#include "common/message.h"
#include "common/text.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

static bool redirect(int descriptor, const char *path, int flags) {
  if (!path) return true;
  const int opened = open(path, flags | O_CLOEXEC, 0666);
  return opened >= 0 && dup2(opened, descriptor) >= 0;
}

/* Returns only on failure. */
static void become_child(const ChildRequest *request, pid_t parent) {
  const int flags = O_WRONLY | O_CREAT | O_TRUNC | O_APPEND;
  if (prctl(PR_SET_PDEATHSIG, SIGKILL) == 0 && getppid() == parent &&
      redirect(STDIN_FILENO, "/dev/null", O_RDONLY) &&
      redirect(STDOUT_FILENO, request->output_path, flags) &&
      redirect(STDERR_FILENO, request->error_path, flags) &&
      (!request->folder || chdir(request->folder) == 0))
    execvp(request->argv[0], request->argv);
}

/* The child's errno comes back through a pipe that a successful exec closes. */
static pid_t start_child(const ChildRequest *request) {
  int ends[2], cause = 0;
  if (pipe2(ends, O_CLOEXEC) != 0) return -1;
  fflush(NULL);
  const pid_t parent = getpid(), child = fork();
  if (child == 0) {
    become_child(request, parent);
    cause = errno;
    _exit(write(ends[1], &cause, sizeof cause) > 0 ? 127 : 126);
  }
  if (child < 0) cause = errno;
  close(ends[1]);
  if (TEMP_FAILURE_RETRY(read(ends[0], &cause, sizeof cause)) > 0) waitpid(child, NULL, 0);
  close(ends[0]);
  errno = cause;
  return cause ? -1 : child;
}

static bool ends_before(pid_t child, double deadline) {
  do {
    siginfo_t state = {0};
    if (waitid(P_PID, (id_t)child, &state, WEXITED | WNOHANG | WNOWAIT) != 0 || state.si_pid)
      return true;
    sleep_seconds(0.001);
  } while (monotonic_seconds() < deadline);
  return false;
}

bool run_child(const ChildRequest *request, ChildResult *result, sheaf_error *error) {
  *result = (ChildResult){0};
  const double start = monotonic_seconds();
  const pid_t child = start_child(request);
  if (child < 0)
    return set_error(error, SHEAF_UNSUPPORTED, "cannot run %s: %s", request->argv[0],
                     strerror(errno));
  result->timed_out =
      request->timeout_seconds > 0 && !ends_before(child, start + request->timeout_seconds);
  if (result->timed_out) kill(child, SIGKILL);
  int status = 0;
  struct rusage usage = {0};
  TEMP_FAILURE_RETRY(wait4(child, &status, 0, &usage));
  result->seconds = monotonic_seconds() - start;
  result->exit_status = WIFEXITED(status) ? WEXITSTATUS(status) : -1;
  result->signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
  result->peak_host_bytes = (uint64_t)usage.ru_maxrss * 1024;
  return true;
}

static bool is_program(const char *path) {
  return is_regular_file(path) && access(path, X_OK) == 0;
}

char *find_program(const char *name) {
  if (strchr(name, '/')) return is_program(name) ? text_copy(name) : NULL;
  for (const char *folder = getenv("PATH"); folder && *folder;) {
    const size_t length = strcspn(folder, ":");
    char *path = text_format("%.*s%s%s", (int)length, folder, length ? "/" : "./", name);
    if (is_program(path)) return path;
    free(path);
    folder += length + (folder[length] == ':');
  }
  return NULL;
}

char *own_program(void) {
  char *path = realpath("/proc/self/exe", NULL);
  return path ? path : text_copy(program_invocation_name);
}
