#include "formats/window.h"

#include "formats/archives.h"
#include "support/error.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { FIRST_BYTES = 1 << 16 };

sheaf_status window_advance(Window *window) {
  const size_t kept = window->bytes ? window->end - window->next : 0;
  if (window->bytes) {
    window->start = window_offset(window);
    memmove(window->bytes, window->next, kept);
  }
  if (window->capacity < WINDOW_MAX_BYTES) {
    const size_t capacity = window->capacity ? 4 * window->capacity : FIRST_BYTES;
    char *grown = realloc(window->bytes, capacity);
    if (!grown) return fail_host_memory(window->error, capacity, "reading a file");
    window->bytes = grown;
    window->capacity = capacity;
  }
  size_t got = 0;
  const sheaf_status status = source_read(window->source, window->bytes + kept,
                                          window->capacity - kept, &got, window->error);
  window->next = window->bytes;
  window->end = window->bytes + kept + got;
  window->last = kept + got < window->capacity;
  return status;
}

bool window_begins_with(const Window *window, const char *mark) {
  const size_t length = strlen(mark);
  return (size_t)(window->end - window->next) >= length && !memcmp(window->next, mark, length);
}

sheaf_status window_open(Window *window, const char *path, bool text, sheaf_error *error) {
  *window = (Window){.path = path, .line = text ? 1 : 0, .error = error};
  TRY(source_open(path, text, &window->source, error));
  TRY(window_advance(window));
  if (!text) return SHEAF_OK;
  if (window_begins_with(window, "\xff\xfe") || window_begins_with(window, "\xfe\xff"))
    return window_fail(window, "the text is in UTF-16; save it as UTF-8 or ASCII");
  const char *archive = archive_in(window->next, window->end - window->next);
  if (archive) return window_fail(window, "the file is packed with %s; unpack it first", archive);
  if (window_begins_with(window, "\xef\xbb\xbf")) window->next += 3;
  return SHEAF_OK;
}

void window_close(Window *window) {
  source_close(window->source);
  free(window->bytes);
  *window = (Window){0};
}

sheaf_status fail_at(sheaf_error *error, const char *path, Place place, const char *format, ...) {
  char cause[1024];
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(cause, sizeof cause, format, arguments);
  va_end(arguments);
  return fail(error, SHEAF_BAD_INPUT, "%s: %s %" PRId64 ": %s", path, place.line ? "line" : "byte",
              place.line ? place.line : place.byte, cause);
}
