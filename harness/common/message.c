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
