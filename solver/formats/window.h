/* A window that slides over a file, so that memory does not grow with the file's length. */
#pragma once

#include "formats/source.h"

enum { WINDOW_MAX_BYTES = 16 << 20 };

typedef struct Window {
  const char *path;
  Source *source;
  char *bytes;
  size_t capacity;
  const char *next, *end; /* what is read from the file but not yet used */
  bool last;              /* nothing follows `end` */
  int64_t start;          /* the place of `bytes` in the file */
  int64_t line;           /* of `next`, from 1; 0 in a binary file */
  sheaf_error *error;
} Window;

/* A text file may be compressed and have a byte-order mark. Close the window after a failure too.
 */
sheaf_status window_open(Window *window, const char *path, bool text, sheaf_error *error);
void window_close(Window *window);

/* Keeps the unused bytes, which must be few, and reads on. Pointers into the window go stale. */
sheaf_status window_advance(Window *window);

/* Advances if fewer than `count` bytes are unused. At the end of the file fewer may remain. */
static inline sheaf_status window_want(Window *window, size_t count) {
  return window->last || (size_t)(window->end - window->next) >= count ? SHEAF_OK
                                                                       : window_advance(window);
}

bool window_begins_with(const Window *window, const char *mark);

static inline int64_t window_offset(const Window *window) {
  return window->start + (window->next - window->bytes);
}

/* A line of a text file, or a byte of a binary one. */
typedef struct Place {
  int64_t line, byte;
} Place;

static inline Place window_place(const Window *window) {
  return (Place){window->line, window_offset(window)};
}

/* Bad input, with the file and the place before the cause. The second takes the present place. */
__attribute__((format(printf, 4, 5))) sheaf_status fail_at(sheaf_error *error, const char *path,
                                                           Place place, const char *format, ...);
#define window_fail(window, ...)                                                                   \
  fail_at((window)->error, (window)->path, window_place(window), __VA_ARGS__)
