#include "formats/colmap/fields.h"

#include "formats/words.h"

#include <string.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "COLMAP's files are little-endian");

static bool step(Fields *fields, sheaf_status (*move)(Window *window)) {
  if (fields->status == SHEAF_OK) fields->status = move(&fields->window);
  return fields->status == SHEAF_OK;
}

/* How many bytes are at hand, after asking for `count`. */
static size_t look_ahead(Fields *fields, size_t count) {
  if (fields->status == SHEAF_OK) fields->status = window_want(&fields->window, count);
  return fields->status == SHEAF_OK ? fields->window.end - fields->window.next : 0;
}

/* Copies without moving on, so that a refusal names the field's first byte. */
static bool peek_bytes(Fields *fields, const char *what, void *bytes, size_t count) {
  if (look_ahead(fields, count) < count) REFUSE(fields, "the file ends early, before %s", what);
  if (fields->status == SHEAF_OK) memcpy(bytes, fields->window.next, count);
  return fields->status == SHEAF_OK;
}

static int64_t read_text_integer(Fields *fields, const char *what, int64_t least, int64_t most) {
  static const char UNSIGNED_MINUS_ONE[] = "18446744073709551615";
  Window *window = &fields->window;
  int64_t value = -1;
  if (!step(fields, skip_blanks_in_line)) return 0;
  if (least == -1 && window_begins_with(window, UNSIGNED_MINUS_ONE))
    window->next += strlen(UNSIGNED_MINUS_ONE);
  else
    fields->status = take_integer(window, what, least, most, &value);
  return fields->status == SHEAF_OK ? value : 0;
}

int64_t field_integer(Fields *fields, const char *what, Width width, int64_t least, int64_t most) {
  if (fields->text) return read_text_integer(fields, what, least, most);
  int64_t value = 0;
  if (!peek_bytes(fields, what, &value, width_bytes(width))) return 0;
  if (width == I32) value = (int32_t)value;
  fields->status = check_range(&fields->window, what, value, least, most);
  if (fields->status != SHEAF_OK) return 0;
  fields->window.next += width_bytes(width);
  return value;
}

void field_numbers(Fields *fields, const char *what, double *values, int count) {
  for (double *value = values; value < values + count; value++) {
    if (fields->text && step(fields, skip_blanks_in_line))
      fields->status = take_number(&fields->window, what, value);
    if (!fields->text && peek_bytes(fields, what, value, sizeof *value)) {
      if (!isfinite(*value)) REFUSE(fields, "%s is not a finite number", what);
      fields->window.next += sizeof *value;
    }
    if (fields->status != SHEAF_OK) *value = 0;
  }
}

void field_skip_number(Fields *fields, const char *what) {
  Window *window = &fields->window;
  double value;
  if (!fields->text && peek_bytes(fields, what, &value, sizeof value)) window->next += sizeof value;
  if (!fields->text || !step(fields, skip_blanks_in_line)) return;
  const char *stop = window->next + word_length(window);
  if (parse_double(window->next, stop, &value))
    window->next = stop;
  else
    fields->status = fail_word(window, what);
}

int64_t field_choice(Fields *fields, const char *what, const char *(*spell)(int64_t code),
                     int64_t codes, char word[32]) {
  word[0] = '\0';
  if (!fields->text) return field_integer(fields, what, I32, 0, INT32_MAX);
  if (!step(fields, skip_blanks_in_line)) return 0;
  Window *window = &fields->window;
  const size_t length = word_length(window);
  bool is_name = length > 0 && length < 32 && window->next[0] >= 'A';
  for (size_t i = 0; is_name && i < length; i++) {
    const char c = window->next[i];
    is_name = c >= '0' && c <= 'z';
    word[i] = (char)(c >= 'a' ? c - 'a' + 'A' : c);
    word[i + 1] = '\0';
  }
  if (!is_name) {
    fields->status = fail_word(window, what);
    return 0;
  }
  window->next += length;
  for (int64_t code = 0; code < codes; code++)
    if (spell(code) && !strcmp(spell(code), word)) return code;
  return -1;
}

void field_name(Fields *fields, Buffer *names) {
  Window *window = &fields->window;
  if (fields->text) step(fields, skip_blanks_in_line);
  const size_t at_hand = look_ahead(fields, MAX_NAME_BYTES + 2);
  if (fields->status != SHEAF_OK) return;
  const char *name = window->next;
  size_t length = 0;
  while (length < at_hand && name[length] && !(fields->text && name[length] == '\n')) length++;
  while (fields->text && length > 0 && is_blank(name[length - 1])) length--;
  if (length > MAX_NAME_BYTES) REFUSE(fields, "an image's name is over %d bytes", MAX_NAME_BYTES);
  if (fields->text && length == 0) REFUSE(fields, "expected an image's name, but the line ends");
  if (!fields->text && length == at_hand) REFUSE(fields, "the file ends early, in an image's name");
  if (fields->status != SHEAF_OK) return;
  put_bytes(names, name, length);
  put_bytes(names, "", 1);
  window->next += length + !fields->text;
}

int64_t fields_begin_list(Fields *fields, const char *what) {
  return fields->text ? 0 : field_integer(fields, what, I64, 0, INT32_MAX);
}

bool fields_next_item(Fields *fields, int64_t *left) {
  if (!fields->text) return fields->status == SHEAF_OK && (*left)-- > 0;
  return step(fields, skip_blanks_in_line) && !at_line_end(&fields->window);
}

bool fields_next_record(Fields *fields, int64_t *left) {
  if (fields->text) return step(fields, skip_comments) && !at_file_end(&fields->window);
  if (fields_next_item(fields, left)) return true;
  if (look_ahead(fields, 1))
    REFUSE(fields, "more follows the records that the file's count promises");
  return false;
}

void fields_end_line(Fields *fields) {
  Window *window = &fields->window;
  if (!fields->text || !step(fields, skip_blanks_in_line) || at_file_end(window)) return;
  if (!at_line_end(window)) {
    fields->status = fail_word(window, "the end of the line");
    return;
  }
  window->next++;
  window->line++;
}
