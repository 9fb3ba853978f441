#include "common/message.h"

#include "cli/commands.h"

#include <stdarg.h>
#include <stdio.h>

void complain(const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  fputs("sheaf: ", stderr);
  vfprintf(stderr, format, arguments);
  fputc('\n', stderr);
  va_end(arguments);
}

int report_error(const sheaf_error *error) {
  complain("%s", error->message);
  const bool users_fault = error->status == SHEAF_BAD_INPUT || error->status == SHEAF_BAD_OPTION ||
                           error->status == SHEAF_UNSUPPORTED;
  return users_fault ? EXIT_BAD_USAGE : EXIT_FAILED;
}

bool set_error(sheaf_error *error, sheaf_status status, const char *format, ...) {
  if (!error) return false;
  va_list arguments;
  va_start(arguments, format);
  error->status = status;
  vsnprintf(error->message, sizeof error->message, format, arguments);
  va_end(arguments);
  return false;
}

bool locate_error(sheaf_error *error, const char *place) {
  if (!error) return false;
  const sheaf_error cause = *error;
  return set_error(error, cause.status, "%s: %s", place, cause.message);
}
