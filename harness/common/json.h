/* JSON files, through Jansson. */
#pragma once

#include <jansson.h>
#include <sheaf/sheaf.h>

/* NULL with SHEAF_BAD_INPUT, and "FILE:LINE: cause", for a damaged file. */
json_t *load_json(const char *path, sheaf_error *error);
/* Replaces the file atomically; doubles keep all their digits. */
bool save_json(const char *path, const json_t *value, sheaf_error *error);

/* json_real and json_string that always give a value: null for what is not finite or is NULL, and
 * '?' for the bytes of a text that is not UTF-8. */
json_t *json_of_number(double value);
json_t *json_of_text(const char *text);

/* An object's member, or the fallback where the object, the member or its type is amiss. */
double json_number_at(const json_t *object, const char *key, double fallback);
const char *json_text_at(const json_t *object, const char *key, const char *fallback);
