#include "support/error.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

sheaf_status fail(sheaf_error *error, sheaf_status status, const char *format, ...) {
  if (!error) return status;
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(error->message, sizeof error->message, format, arguments);
  va_end(arguments);
  error->status = status;
  return status;
}

void extend_error(sheaf_error *error, const char *text) {
  if (!error) return;
  const size_t length = strlen(error->message);
  snprintf(error->message + length, sizeof error->message - length, "%s", text);
}

sheaf_status fail_host_memory(sheaf_error *error, size_t bytes, const char *purpose) {
  return fail(error, SHEAF_OUT_OF_MEMORY, "out of host memory: %zu bytes were needed for %s", bytes,
              purpose);
}

const char *sheaf_status_message(sheaf_status status) {
  switch (status) {
  case SHEAF_OK: return "success";
  case SHEAF_BAD_INPUT: return "bad input";
  case SHEAF_BAD_OPTION: return "bad option";
  case SHEAF_UNSUPPORTED: return "not supported here";
  case SHEAF_OUT_OF_MEMORY: return "out of memory";
  case SHEAF_WRITE_FAILED: return "could not write";
  case SHEAF_DEVICE_ERROR: return "device error";
  case SHEAF_SOLVE_FAILED: return "the solve failed";
  }
  return "unknown status";
}

const char *sheaf_version(void) { return SHEAF_VERSION; }
