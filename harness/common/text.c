#include "common/text.h"

#include "common/memory.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

__attribute__((format(printf, 1, 0))) static char *format_list(const char *format,
                                                               va_list arguments) {
  char *text = NULL;
  return must_have(vasprintf(&text, format, arguments) < 0 ? NULL : text);
}

char *text_copy(const char *text) { return must_have(strdup(text)); }

char *text_format(const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  char *text = format_list(format, arguments);
  va_end(arguments);
  return text;
}

void text_append(char **text, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  char *tail = format_list(format, arguments);
  va_end(arguments);
  const size_t length = *text ? strlen(*text) : 0, added = strlen(tail) + 1;
  *text = must_reallocate(*text, length + added, 1);
  memcpy(*text + length, tail, added);
  free(tail);
}

bool text_starts_with(const char *text, const char *prefix) {
  return !strncmp(text, prefix, strlen(prefix));
}

bool text_ends_with(const char *text, const char *suffix) {
  const size_t length = strlen(text), suffix_length = strlen(suffix);
  return length >= suffix_length && !strcmp(text + length - suffix_length, suffix);
}

static int name_letter(char letter) { return letter == '-' ? '_' : tolower((unsigned char)letter); }

bool text_same_name(const char *a, const char *b) {
  while (*a && name_letter(*a) == name_letter(*b)) a++, b++;
  return !*a && !*b;
}

bool text_to_integer(const char *text, int64_t *value) {
  char *end = NULL;
  errno = 0;
  *value = strtoll(text, &end, 10);
  return end != text && !*end && !errno;
}

bool text_to_number(const char *text, double *value) {
  char *end = NULL;
  *value = strtod(text, &end);
  return end != text && !*end && isfinite(*value);
}

ShortText number_text(double value) {
  ShortText result;
  for (int digits = 15; digits <= 17; digits++) {
    snprintf(result.text, sizeof result.text, "%.*g", digits, value);
    if (strtod(result.text, NULL) == value) break;
  }
  return result;
}

ShortText count_text(int64_t count) {
  char digits[24];
  const int length = snprintf(digits, sizeof digits, "%" PRId64, count);
  ShortText result = {0};
  char *next = result.text;
  for (int i = 0; i < length; i++) {
    if (i > 0 && digits[i - 1] != '-' && (length - i) % 3 == 0) *next++ = ',';
    *next++ = digits[i];
  }
  return result;
}

/* Three digits in the largest unit that leaves the value at 1 or more; units step by 1000. */
static ShortText scaled_text(double value, const char *const *units) {
  for (; value >= 999.5 && units[1]; units++) value /= 1000;
  ShortText result;
  snprintf(result.text, sizeof result.text, value < 999.5 ? "%.3g %s" : "%.0f %s", value, *units);
  return result;
}

ShortText bytes_text(double bytes) {
  return scaled_text(bytes, (const char *const[]){"B", "kB", "MB", "GB", "TB", NULL});
}

ShortText seconds_text(double seconds) {
  return scaled_text(seconds * 1e6, (const char *const[]){"us", "ms", "s", NULL});
}

static void take_item(TextList *list, char *text) {
  list->items = must_reallocate(list->items, list->count + 2, sizeof *list->items);
  list->items[list->count++] = text;
  list->items[list->count] = NULL;
}

void text_list_add(TextList *list, const char *text) { take_item(list, text_copy(text)); }

void text_list_format(TextList *list, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  take_item(list, format_list(format, arguments));
  va_end(arguments);
}

void text_list_free(TextList *list) {
  for (size_t i = 0; i < list->count; i++) free(list->items[i]);
  free(list->items);
  *list = (TextList){0};
}

char *shell_quote(const char *word) {
  static const char PLAIN[] =
      "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+=.,:/@";
  if (*word && *word != '=' && !word[strspn(word, PLAIN)]) return text_copy(word);
  char *quoted = must_allocate(4 * strlen(word) + 3, 1), *next = quoted;
  *next++ = '\'';
  for (; *word; word++) {
    if (*word == '\'') next = stpcpy(next, "'\\'");
    *next++ = *word;
  }
  *next = '\'';
  return quoted;
}

char *shell_command(char *const *argv) {
  char *command = text_copy("");
  for (char *const *word = argv; *word; word++) {
    char *quoted = shell_quote(*word);
    text_append(&command, "%s%s", word == argv ? "" : " ", quoted);
    free(quoted);
  }
  return command;
}
