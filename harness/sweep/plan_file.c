#include "sweep/plan_file.h"

#include "common/memory.h"
#include "common/message.h"

#include <ini.h>
#include <jansson.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

/* inih tells its handler neither the line nor of a section without keys, and it cuts sections'
 * names short. So the function that hands it the lines keeps track of those. */
typedef struct Reader {
  PlanFile *file;
  const char *next, *end;
  int line;
  bool continues; /* the present line goes on with the last key's list */
  Section *section;
  sheaf_error *error;
  bool failed;
} Reader;

bool plan_fault(const PlanFile *file, int line, sheaf_error *error) {
  char *place = line ? text_format("%s:%d", file->name, line) : text_copy(file->name);
  locate_error(error, place);
  free(place);
  return false;
}

Entry *section_entry(const Section *section, const char *key) {
  for (size_t i = 0; i < section->count; i++)
    if (!strcmp(section->entries[i].key.name, key)) return &section->entries[i];
  return NULL;
}

static Section *section_named(PlanFile *file, const char *name) {
  if (!strcasecmp(name, "sweep")) return &file->sweep;
  for (size_t i = 0; i < file->group_count; i++)
    if (!strcasecmp(file->groups[i].name, name)) return &file->groups[i];
  file->groups = must_reallocate(file->groups, file->group_count + 1, sizeof(Section));
  file->groups[file->group_count] = (Section){0};
  return &file->groups[file->group_count++];
}

static bool begin_section(Reader *reader, const char *header) {
  const char *name = header + 1 + strspn(header + 1, " \t"), *close = strchr(name, ']');
  if (!close) return set_error(reader->error, SHEAF_BAD_INPUT, "']' is missing");
  if (!strchr(";#", close[1 + strspn(close + 1, " \t")]))
    return set_error(reader->error, SHEAF_BAD_INPUT, "only a comment may follow a section's name");
  while (close > name && strchr(" \t", close[-1])) close--;
  if (close == name || close - name > MAX_NAME_BYTES)
    return set_error(reader->error, SHEAF_BAD_INPUT, "a section needs a name of 1 to %d bytes",
                     MAX_NAME_BYTES);
  if (reader->file->group_count == MAX_SECTIONS)
    return set_error(reader->error, SHEAF_BAD_INPUT, "a plan may have %d groups", MAX_SECTIONS);
  char *copy = must_have(strndup(name, (size_t)(close - name)));
  Section *section = reader->section = section_named(reader->file, copy);
  if (section->name) {
    free(copy);
    return set_error(reader->error, SHEAF_BAD_INPUT, "[%s] is already on line %d", section->name,
                     section->line);
  }
  *section = (Section){.name = copy, .line = reader->line};
  return true;
}

static bool starts_with_key(const char *text) {
  static const char LETTERS[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-.";
  const char *after = text + strspn(text, LETTERS);
  if (after == text || *text == '-') return false;
  return after[strspn(after, " \t")] == '=' || text_starts_with(after, ": ");
}

static bool check_encoding(const char *line, size_t length, sheaf_error *error) {
  json_t *text = memchr(line, '\0', length) ? NULL : json_stringn(line, length);
  const bool valid = text != NULL;
  json_decref(text);
  return valid || set_error(error, SHEAF_BAD_INPUT, "this is not UTF-8 text; save it as UTF-8");
}

/* Indented keys and sections lose their indentation, since inih would take them for the rest of a
 * list. */
static bool prepare_line(Reader *reader, char *line) {
  const char *text = line + strspn(line, " \t");
  reader->continues = text > line && *text != '[' && !starts_with_key(text) && reader->section &&
                      reader->section->count;
  if (!reader->continues) memmove(line, text, strlen(text) + 1);
  return *line != '[' || begin_section(reader, line);
}

static char *next_line(char *line, int capacity, void *stream) {
  Reader *reader = stream;
  if (reader->failed || reader->next == reader->end) return NULL;
  const char *start = reader->next, *stop = start;
  while (stop < reader->end && *stop != '\n' && *stop != '\r') stop++;
  reader->next = stop == reader->end ? stop : stop + 1 + text_starts_with(stop, "\r\n");
  reader->line++;
  snprintf(line, (size_t)capacity, "%.*s", (int)(stop - start), start);
  reader->failed =
      !check_encoding(start, (size_t)(stop - start), reader->error) || !prepare_line(reader, line);
  return reader->failed ? NULL : line;
}

static bool begin_entry(Reader *reader, const char *name) {
  Section *section = reader->section;
  Key key;
  if (!section)
    return set_error(reader->error, SHEAF_BAD_INPUT, "'%.100s' stands before [sweep]", name);
  if (!find_key(name, &key, reader->error)) return false;
  if (key.kind == KEY_SWEEP && section != &reader->file->sweep)
    return set_error(reader->error, SHEAF_BAD_INPUT, "'%s' belongs in [sweep], not in [%s]",
                     key.name, section->name);
  const Entry *earlier = section_entry(section, key.name);
  if (earlier)
    return set_error(reader->error, SHEAF_BAD_INPUT, "'%s' is already set on line %d", key.name,
                     earlier->line);
  if (section->count == 200)
    return set_error(reader->error, SHEAF_BAD_INPUT, "a section may have 200 keys");
  section->entries = must_reallocate(section->entries, section->count + 1, sizeof(Entry));
  section->entries[section->count++] = (Entry){.key = key, .line = reader->line};
  return true;
}

static bool add_words(Reader *reader, const char *value) {
  Entry *entry = &reader->section->entries[reader->section->count - 1];
  size_t known = entry->words.count;
  if (!split_words(value, entry->key.style, &entry->words, reader->error)) return false;
  entry->word_lines = must_reallocate(entry->word_lines, entry->words.count + 1, sizeof(int));
  while (known < entry->words.count) entry->word_lines[known++] = reader->line;
  return true;
}

static int take_value(void *user, const char *section, const char *name, const char *value) {
  (void)section;
  Reader *reader = user;
  reader->failed = !(reader->continues || begin_entry(reader, name)) || !add_words(reader, value);
  return !reader->failed;
}

static bool check_values(const PlanFile *file, const Section *section, sheaf_error *error) {
  for (size_t i = 0; i < section->count; i++) {
    const Entry *entry = &section->entries[i];
    if (!entry->words.count)
      set_error(error, SHEAF_BAD_INPUT, "'%s' has no value", entry->key.name);
    else if (entry->words.count > 1 && entry->key.style == WORDS_TEXT)
      set_error(error, SHEAF_BAD_INPUT, "'%s' must stand on one line", entry->key.name);
    else
      continue;
    return plan_fault(file, entry->line, error);
  }
  return true;
}

bool plan_file_parse(PlanFile *file, const char *text, size_t size, sheaf_error *error) {
  const size_t mark = text_starts_with(text, "\xEF\xBB\xBF") ? 3 : 0;
  Reader reader = {.file = file, .next = text + mark, .end = text + size, .error = error};
  ini_use_stack = ini_allow_realloc = false;
  ini_max_line = ini_initial_alloc = (int)size + 3;
  ini_allow_inline_comments = false; /* it would find them within quotes */
  ini_stop_on_first_error = true;
  const int stopped = ini_parse_stream(next_line, &reader, take_value, &reader);
  if (stopped < 0) must_have(NULL);
  if (stopped && !reader.failed)
    set_error(error, SHEAF_BAD_INPUT,
              "expected 'key = value' or '[section]'; a list goes on in indented lines");
  if (stopped || reader.failed) return plan_fault(file, reader.line, error);
  bool sound = check_values(file, &file->sweep, error);
  for (size_t i = 0; sound && i < file->group_count; i++)
    sound = check_values(file, &file->groups[i], error);
  return sound;
}

static void free_section(Section *section) {
  for (size_t i = 0; i < section->count; i++) {
    text_list_free(&section->entries[i].words);
    free(section->entries[i].word_lines);
  }
  free(section->entries);
  free(section->name);
}

void plan_file_free(PlanFile *file) {
  free_section(&file->sweep);
  for (size_t i = 0; i < file->group_count; i++) free_section(&file->groups[i]);
  free(file->groups);
}
