#include "cli/interruption.h"

#include <signal.h>
#include <stdatomic.h>
#include <time.h>

static atomic_llong first_signal_ms;

/* timeout(1) and job schedulers signal a process and then its group, so a prompt second signal is
 * an echo of the first. */
static void note_signal(int number) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  const long long now_ms = 1 + now.tv_sec * 1000LL + now.tv_nsec / 1000000;
  long long first = 0;
  if (atomic_compare_exchange_strong(&first_signal_ms, &first, now_ms) || now_ms - first < 1000)
    return;
  signal(number, SIG_DFL);
  raise(number);
}

void catch_interruptions(void) {
  const struct sigaction action = {.sa_handler = note_signal, .sa_flags = SA_RESTART};
  sigaction(SIGINT, &action, NULL);
  sigaction(SIGTERM, &action, NULL);
  /* A closed terminal ends the solve too, unless nohup has asked otherwise. */
  struct sigaction hangup;
  if (sigaction(SIGHUP, NULL, &hangup) == 0 && hangup.sa_handler != SIG_IGN)
    sigaction(SIGHUP, &action, NULL);
}

bool was_interrupted(void) { return atomic_load(&first_signal_ms) != 0; }
