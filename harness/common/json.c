#include "common/json.h"

#include "common/files.h"
#include "common/memory.h"
#include "common/message.h"
#include "common/text.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

json_t *load_json(const char *path, sheaf_error *error) {
  size_t size = 0;
  char *text = load_file(path, &size, error);
  if (!text) return NULL;
  const size_t mark = text_starts_with(text, "\xEF\xBB\xBF") ? 3 : 0;
  json_error_t cause;
  json_t *value = json_loadb(text + mark, size - mark, JSON_REJECT_DUPLICATES, &cause);
  if (!value) set_error(error, SHEAF_BAD_INPUT, "%s:%d: %s", path, cause.line, cause.text);
  free(text);
  return value;
}

bool save_json(const char *path, const json_t *value, sheaf_error *error) {
  char *text = must_have(json_dumps(value, JSON_INDENT(1) | JSON_REAL_PRECISION(17)));
  text_append(&text, "\n");
  const bool done = save_file(path, text, strlen(text), error);
  free(text);
  return done;
}

json_t *json_of_number(double value) { return isfinite(value) ? json_real(value) : json_null(); }

json_t *json_of_text(const char *text) {
  if (!text) return json_null();
  json_t *value = json_string(text);
  if (value) return value;
  char *plain = text_copy(text);
  for (char *letter = plain; *letter; letter++)
    if (*letter & 0x80) *letter = '?';
  value = json_string(plain);
  free(plain);
  return value;
}

double json_number_at(const json_t *object, const char *key, double fallback) {
  const json_t *member = json_object_get(object, key);
  return json_is_number(member) ? json_number_value(member) : fallback;
}

const char *json_text_at(const json_t *object, const char *key, const char *fallback) {
  const json_t *member = json_object_get(object, key);
  return json_is_string(member) ? json_string_value(member) : fallback;
}
