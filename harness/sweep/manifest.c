#include "sweep/manifest.h"

#include "common/files.h"
#include "common/json.h"
#include "common/message.h"
#include "common/text.h"
#include "report/run.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

/* Some cluster file systems have no locks. There a sweep goes on without: shards share no problem,
 * and every file is replaced as a whole. */
int folder_lock(const char *folder, const char *name, const char *what, sheaf_error *error) {
  char *path = text_format("%s/.work", folder);
  const bool made = make_folders(path, error);
  text_append(&path, "/%s.lock", name);
  const int lock = made ? open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0666) : -1;
  if (made && lock < 0)
    set_error(error, SHEAF_WRITE_FAILED, "cannot write %s: %s", path, strerror(errno));
  free(path);
  if (lock >= 0 && flock(lock, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
    if (what) complain("waiting for another sweep, which is running %s in %s", what, folder);
    TEMP_FAILURE_RETRY(flock(lock, LOCK_EX));
  }
  return lock;
}

/* Closing alone would leave it locked while another thread's guard has the descriptor. */
void folder_unlock(int lock) {
  flock(lock, LOCK_UN);
  close(lock);
}

static bool has_samples(const char *folder) {
  char *path = text_format("%s/runs", folder);
  DIR *runs = opendir(path);
  free(path);
  bool found = false;
  for (const struct dirent *entry; runs && !found && (entry = readdir(runs));)
    found = text_ends_with(entry->d_name, ".json");
  if (runs) closedir(runs);
  return found;
}

static bool differs(const json_t *stored, const json_t *wanted, const char *key) {
  const json_t *then = json_object_get(stored, key), *now = json_object_get(wanted, key);
  return then && now && !json_equal(then, now);
}

/* The first member that both objects of that name have, with different values. */
static const char *changed_member(const json_t *stored, const json_t *wanted, const char *name) {
  json_t *now = json_object_get(wanted, name);
  for (void *member = json_object_iter(now); member; member = json_object_iter_next(now, member))
    if (differs(json_object_get(stored, name), now, json_object_iter_key(member)))
      return json_object_iter_key(member);
  return NULL;
}

static const char *dropped_configuration(const json_t *stored, const json_t *wanted) {
  json_t *then = json_object_get(stored, "settings"), *now = json_object_get(wanted, "settings");
  for (void *member = json_object_iter(then); member; member = json_object_iter_next(then, member))
    if (now && !json_object_get(now, json_object_iter_key(member)))
      return json_object_iter_key(member);
  return NULL;
}

/* Completes "its samples were taken ...", or is NULL. */
static char *conflict(const json_t *stored, const json_t *wanted, bool retry) {
  const char *name = NULL;
  if (differs(stored, wanted, "build")) return text_copy("with another build of sheaf");
  if ((name = changed_member(stored, wanted, "programs")))
    return text_format("with another build of %s", name);
  if ((name = changed_member(stored, wanted, "contents")))
    return text_format("before the problem %s changed", name);
  if ((name = changed_member(stored, wanted, "settings")))
    return text_format("with other settings for '%s'", name);
  if ((name = dropped_configuration(stored, wanted)))
    return text_format("with a configuration '%s', which the plan no longer has", name);
  if (differs(stored, wanted, "warmup"))
    return text_format("with warmup = %s", json_text_at(stored, "warmup", ""));
  if (differs(stored, wanted, "timeout") && !retry)
    return text_format("with timeout = %g (--retry allows another)",
                       json_number_at(stored, "timeout", 0));
  return NULL;
}

static void add_missing_names(json_t *list, const json_t *names) {
  json_t *known = json_object();
  for (size_t i = 0; i < json_array_size(list); i++)
    json_object_set_new(known, json_string_value(json_array_get(list, i)), json_true());
  for (size_t i = 0; i < json_array_size(names); i++)
    if (!json_object_get(known, json_string_value(json_array_get(names, i))))
      json_array_append(list, json_array_get(names, i));
  json_decref(known);
}

static void merge(json_t *record, json_t *wanted) {
  const char *key = NULL;
  json_t *value = NULL;
  json_object_foreach(wanted, key, value) {
    json_t *old = json_object_get(record, key);
    if (json_is_object(old))
      json_object_update(old, value);
    else if (json_is_array(old) && !strcmp(key, "problems"))
      add_missing_names(old, value);
    else if (json_is_null(value))
      json_object_del(record, key);
    else if (strcmp(key, "repeats") != 0 || json_integer_value(value) > json_integer_value(old))
      json_object_set(record, key, value);
  }
}

static bool merge_file(const char *folder, const char *path, json_t *wanted, bool retry,
                       sheaf_error *error) {
  const bool bound = has_samples(folder), exists = path_exists(path);
  if (bound && !exists)
    return set_error(error, SHEAF_BAD_INPUT,
                     "%s has run logs but no sweep.json, so their build and settings are unknown; "
                     "choose another folder",
                     folder);
  json_t *stored = exists ? load_versioned_json(path, error) : json_object();
  if (!stored) return false;
  char *cause = conflict(stored, wanted, retry);
  /* A folder without samples has nothing to mix, and starts afresh with a whole plan. */
  const bool afresh = cause && !bound && json_object_get(wanted, "plan");
  bool done = !cause || !bound ||
              set_error(error, SHEAF_BAD_INPUT,
                        "the samples in %s were taken %s; choose another folder", folder, cause);
  json_t *record = afresh ? json_object() : json_deep_copy(stored);
  merge(record, wanted);
  done = done && (json_equal(record, stored) || save_json(path, record, error));
  free(cause);
  json_decref(record);
  json_decref(stored);
  return done;
}

bool manifest_merge(const char *folder, json_t *wanted, bool retry, sheaf_error *error) {
  const int lock = folder_lock(folder, "sweep", NULL, error);
  if (lock < 0) return false;
  char *path = text_format("%s/sweep.json", folder);
  const bool done = merge_file(folder, path, wanted, retry, error);
  free(path);
  folder_unlock(lock);
  return done;
}
