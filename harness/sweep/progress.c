#include "sweep/progress.h"

#include "common/clock.h"
#include "common/message.h"
#include "common/text.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <unistd.h>

enum { SECONDS_BETWEEN_LINES = 5 };

/* 0 unless standard error is a terminal. */
static int terminal_width(void) {
  struct winsize size;
  if (ioctl(STDERR_FILENO, TIOCGWINSZ, &size) != 0) return 0;
  return size.ws_col ? size.ws_col : 80;
}

void progress_finish(const Progress *progress) {
  if (!progress->quiet && terminal_width()) fputs("\r\033[K", stderr);
}

void progress_expect(Progress *progress, bool due, double weight) {
  progress->total++;
  progress->done += !due;
  progress->weight_due += weight;
}

void progress_start(Progress *progress) {
  progress->start = monotonic_seconds();
  progress->last_line = progress->start - SECONDS_BETWEEN_LINES;
  if (progress->done && !progress->quiet)
    complain("resuming: %zu of %zu samples are there", progress->done, progress->total);
}

static void append_time_left(const Progress *progress, double now, char **line) {
  if (progress->weight_done <= 0) return;
  const double left = (now - progress->start) * (progress->weight_due / progress->weight_done - 1);
  if (left < 100)
    text_append(line, ", about %.0f s left", left < 1 ? 1 : left);
  else if (left < 6000)
    text_append(line, ", about %.0f min left", left / 60);
  else
    text_append(line, ", about %.1f h left", left / 3600);
}

void progress_begin(Progress *progress, const char *problem, const char *label) {
  if (progress->quiet) return;
  pthread_mutex_lock(&progress->mutex);
  const double now = monotonic_seconds();
  const int width = terminal_width();
  char *line = text_format("[%zu/%zu", progress->done + 1, progress->total);
  append_time_left(progress, now, &line);
  text_append(&line, "] %s, %s", problem, label);
  const bool first_estimate =
      progress->last_line < progress->start + 0.001 && progress->weight_done > 0;
  if (width) {
    fprintf(stderr, "\r\033[K%.*s", width - 1, line);
  } else if (first_estimate || now - progress->last_line >= SECONDS_BETWEEN_LINES) {
    fprintf(stderr, "%s\n", line);
    progress->last_line = now;
  }
  free(line);
  pthread_mutex_unlock(&progress->mutex);
}

void progress_end(Progress *progress, const char *problem, const char *label, double weight,
                  const char *note) {
  pthread_mutex_lock(&progress->mutex);
  progress->done++;
  progress->weight_done += weight;
  if (note) progress_finish(progress);
  if (note) complain("%s, %s: %s", problem, label, note);
  pthread_mutex_unlock(&progress->mutex);
}
