/* Text as words between blanks, one at a time. `what` names the expected word in a message. */
#pragma once

#include "formats/window.h"
#include "support/number_text.h"

#include <math.h>

enum { MAX_WORD_BYTES = 1024, MAX_GAP_BYTES = 16 << 20 };

static inline bool is_blank(char c) { return (c == ' ') | ((unsigned char)(c - '\t') <= 4); }

/* Where the word at `begin` ends if all of it is a finite number, else NULL. */
static inline const char *word_as_number(const char *begin, const char *end, double *value) {
  const char *stop = scan_double(begin, end, value);
  const bool whole = stop && (stop == end || is_blank(*stop)) && stop - begin <= MAX_WORD_BYTES;
  return whole && isfinite(*value) ? stop : NULL;
}

/* The same for a whole number, which array tools often write as 7.0 or 7.000e+00. */
static inline const char *word_as_integer(const char *begin, const char *end, int64_t *value) {
  const char *stop = scan_integer(begin, end, value);
  if (stop && (stop == end || is_blank(*stop)) && stop - begin <= MAX_WORD_BYTES) return stop;
  double number = 0;
  stop = word_as_number(begin, end, &number);
  if (!stop || fabs(number) >= 0x1p53 || number != trunc(number)) return NULL;
  *value = (int64_t)number;
  return stop;
}

/* Go to the next word, which is then wholly in the window, or to the end of the file. The second
 * also passes over lines that begin with '#'; the third stops at the end of the line. */
sheaf_status skip_blanks(Window *window);
sheaf_status skip_comments(Window *window);
sheaf_status skip_blanks_in_line(Window *window);

static inline bool at_file_end(const Window *window) { return window->next == window->end; }
static inline bool at_line_end(const Window *window) {
  return at_file_end(window) || *window->next == '\n';
}

size_t word_length(const Window *window);

/* Take the word at `next`. */
sheaf_status take_number(Window *window, const char *what, double *value);
sheaf_status take_integer(Window *window, const char *what, int64_t least, int64_t most,
                          int64_t *value);

/* "expected WHAT, but found ...", with the likely reason for the word at `next`. */
sheaf_status fail_word(const Window *window, const char *what);
sheaf_status check_range(const Window *window, const char *what, int64_t value, int64_t least,
                         int64_t most);
