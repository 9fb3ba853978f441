#include "formats/words.h"

#include "support/error.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

enum { QUOTED_BYTES = 40 };

static sheaf_status skip(Window *window, bool lines, bool comments) {
  bool in_comment = false;
  for (size_t skipped = 0;; skipped++, window->next++) {
    TRY(window_want(window, MAX_WORD_BYTES + 2));
    if (at_file_end(window)) return SHEAF_OK;
    const char c = *window->next;
    in_comment = c != '\n' && (in_comment || (comments && c == '#'));
    if (c == '\n' ? !lines : !in_comment && !is_blank(c)) return SHEAF_OK;
    if (skipped == MAX_GAP_BYTES)
      return window_fail(window, "more than %d MiB of blanks or comments in a row",
                         MAX_GAP_BYTES >> 20);
    window->line += c == '\n';
  }
}

sheaf_status skip_blanks(Window *window) { return skip(window, true, false); }
sheaf_status skip_comments(Window *window) { return skip(window, true, true); }
sheaf_status skip_blanks_in_line(Window *window) { return skip(window, false, false); }

/* Control characters and stray bytes must not reach the user's terminal. */
static void quote(const char *word, size_t length, char quoted[4 * QUOTED_BYTES + 4]) {
  for (size_t i = 0; i < length && i < QUOTED_BYTES; i++) {
    const unsigned char c = word[i];
    quoted += snprintf(quoted, 5, c >= ' ' && c <= '~' ? "%c" : "\\x%02x", c);
  }
  snprintf(quoted, 4, "%s", length > QUOTED_BYTES ? "..." : "");
}

static const char *likely_reason(const char *word, size_t length) {
  double value = 0;
  if (memchr(word, '\0', length)) return " (this is binary data, not text)";
  if (length > MAX_WORD_BYTES) return " (a word may have 1024 characters at most)";
  if (word[0] == '<') return " (this looks like a web page saved in place of the data)";
  if (memchr(word, ',', length) || memchr(word, ';', length))
    return " (numbers take a decimal point, not a comma, and only blanks between them)";
  if (scan_double(word, word + length, &value) == word + length && !isfinite(value))
    return ", which is not a finite number";
  return "";
}

size_t word_length(const Window *window) {
  const char *stop = window->next;
  while (stop < window->end && !is_blank(*stop)) stop++;
  return stop - window->next;
}

sheaf_status check_range(const Window *window, const char *what, int64_t value, int64_t least,
                         int64_t most) {
  if (value >= least && value <= most) return SHEAF_OK;
  return window_fail(window, "%s is %" PRId64 ", but must lie between %" PRId64 " and %" PRId64,
                     what, value, least, most);
}

sheaf_status fail_word(const Window *window, const char *what) {
  if (at_line_end(window))
    return window_fail(window, "expected %s, but the %s ends", what,
                       at_file_end(window) ? "file" : "line");
  const char *word = window->next;
  const size_t length = word_length(window);
  char quoted[4 * QUOTED_BYTES + 4];
  quote(word, length, quoted);
  return window_fail(window, "expected %s, but found '%s'%s", what, quoted,
                     likely_reason(word, length));
}

sheaf_status take_number(Window *window, const char *what, double *value) {
  const char *stop = word_as_number(window->next, window->end, value);
  if (!stop) return fail_word(window, what);
  window->next = stop;
  return SHEAF_OK;
}

sheaf_status take_integer(Window *window, const char *what, int64_t least, int64_t most,
                          int64_t *value) {
  const char *stop = word_as_integer(window->next, window->end, value);
  if (!stop) return fail_word(window, what);
  TRY(check_range(window, what, *value, least, most));
  window->next = stop;
  return SHEAF_OK;
}
