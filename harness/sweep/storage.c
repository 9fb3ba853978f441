#include "sweep/storage.h"

#include "common/files.h"
#include "common/memory.h"
#include "common/message.h"
#include "common/text.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

static void drop_diagnostics(json_t *iterations) {
  static const char *const KEYS[] = {"cost_change", "gradient_norm", "step_norm", "ratio"};
  for (size_t i = 0; i < json_array_size(iterations); i++)
    for (size_t k = 0; k < COUNT_OF(KEYS); k++)
      json_object_del(json_array_get(iterations, i), KEYS[k]);
}

static void put_value(FILE *stream, const char *before, const json_t *value) {
  fputs(before, stream);
  json_dumpf(value, stream, JSON_COMPACT | JSON_ENCODE_ANY | JSON_REAL_PRECISION(17));
}

static void put_log(FILE *stream, json_t *log) {
  const char *key = NULL, *before = "{\n";
  json_t *value = NULL;
  json_object_foreach(log, key, value) {
    json_t *name = json_string(key);
    put_value(stream, before, name);
    json_decref(name);
    before = ",\n";
    if (!json_is_object(json_array_get(value, 0))) {
      put_value(stream, ":", value);
      continue;
    }
    for (size_t i = 0; i < json_array_size(value); i++)
      put_value(stream, i ? ",\n" : ":[\n", json_array_get(value, i));
    fputc(']', stream);
  }
  fputs("\n}\n", stream);
}

bool store_log(json_t *log, const char *scratch, const char *path, sheaf_error *error) {
  drop_diagnostics(json_object_get(log, "iterations"));
  char *draft = text_format("%s/sample.json", scratch);
  AtomicFile file;
  const bool open = atomic_file_open(&file, draft, error);
  if (open) put_log(file.stream, log);
  const bool stored =
      open && atomic_file_commit(&file, error) &&
      (rename(draft, path) == 0 ||
       set_error(error, SHEAF_WRITE_FAILED, "cannot write %s: %s", path, strerror(errno)));
  free(draft);
  return stored;
}
