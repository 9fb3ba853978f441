#include "datasets/input.h"

#include "common/clock.h"
#include "common/files.h"
#include "common/json.h"
#include "common/message.h"
#include "common/task.h"
#include "datasets/cache.h"
#include "datasets/content_hash.h"
#include "datasets/fetch.h"
#include "datasets/recipe.h"

#include <stdlib.h>
#include <string.h>

/* Smaller local files parse in a few hundredths of a second, and get no binary copy. */
enum { CACHED_PLAIN_BYTES = 32 << 20, CACHED_COMPRESSED_BYTES = 1 << 20 };

static const Preparation NO_PREPARATION;

InputKind input_kind(const char *name) {
  if (path_exists(name)) return INPUT_PATH;
  if (text_starts_with(name, RECIPE_PREFIX)) return INPUT_GENERATED;
  return catalog_find(name) ? INPUT_CATALOG : INPUT_PATH;
}

typedef struct FileHash {
  const char *path;
  Sha256 hash;
} FileHash;

static void *hash_file(void *argument) {
  FileHash *file = argument;
  if (!sha256_of_file(file->path, &file->hash, NULL)) file->hash = (Sha256){0};
  return NULL;
}

/* The file is hashed while it is parsed. `stamp` is NULL for a file that gets no binary copy. */
static bool parse_file(Input *input, const char *path, const FileStamp *stamp, bool identify,
                       sheaf_error *error) {
  FileHash file = {.path = path};
  const SideTask hashing =
      identify && is_regular_file(path) ? side_task_start(hash_file, &file) : (SideTask){0};
  const bool parsed = sheaf_problem_read(path, &input->problem, error) == SHEAF_OK;
  if (parsed && identify)
    input->content_sha256 = content_hash(sheaf_problem_arrays(input->problem));
  if (parsed) input->format = sheaf_problem_format(input->problem);
  const bool cached = parsed && stamp && input->format == SHEAF_FORMAT_BAL;
  if (cached) cache_store(path, stamp, input);
  side_task_finish(hashing);
  input->sha256 = file.hash;
  if (cached && identify) cache_store_hash(path, stamp, input);
  return parsed;
}

static bool load_copy(Input *input, const char *path, const FileStamp *stamp, bool identify) {
  if (!cache_load(path, stamp, input)) return false;
  if (!identify || input->sha256.hex[0]) return true;
  FileHash file = {.path = path};
  hash_file(&file);
  input->sha256 = file.hash;
  cache_store_hash(path, stamp, input);
  return true;
}

static bool load_path(Input *input, const char *path, bool identify, sheaf_error *error) {
  if (!strcmp(path, "-")) path = "/dev/stdin";
  const char *meant = path_exists(path) ? NULL : catalog_nearest(path);
  if (meant)
    return set_error(error, SHEAF_BAD_INPUT,
                     "%s: no such file, and no problem of that name; did you mean '%s'?", path,
                     meant);
  const bool compressed = text_ends_with(path, ".bz2") || text_ends_with(path, ".gz");
  FileStamp stamp;
  const bool cached =
      file_size(path) >= (compressed ? CACHED_COMPRESSED_BYTES : CACHED_PLAIN_BYTES) &&
      stamp_file(path, &stamp);
  return (cached && load_copy(input, path, &stamp, identify)) ||
         parse_file(input, path, cached ? &stamp : NULL, identify, error);
}

/* A download that has a copy has not changed since it was verified. */
static bool load_download(Input *input, const char *path, bool identify) {
  FileStamp stamp;
  return stamp_file(path, &stamp) && load_copy(input, path, &stamp, identify);
}

static bool load_entry(Input *input, const CatalogEntry *entry, bool identify, double *start,
                       sheaf_error *error) {
  char *path = download_path(entry);
  bool loaded = load_download(input, path, identify);
  if (!loaded && fetch_problem(entry, error)) {
    *start = monotonic_seconds();
    FileStamp stamp;
    loaded = load_download(input, path, identify) ||
             parse_file(input, path, stamp_file(path, &stamp) ? &stamp : NULL, identify, error);
  }
  free(path);
  return loaded;
}

static void complete_hashes(Input *input) {
  if (!input->content_sha256.hex[0])
    input->content_sha256 = content_hash(sheaf_problem_arrays(input->problem));
  if (!input->sha256.hex[0]) input->sha256 = input->content_sha256;
}

bool input_load(Input *input, const char *name, const Preparation *preparation, bool identify,
                sheaf_error *error) {
  double start = monotonic_seconds();
  const InputKind kind = input_kind(name);
  const CatalogEntry *entry = kind == INPUT_CATALOG ? catalog_find(name) : NULL;
  if (!preparation) preparation = &NO_PREPARATION;
  *input = (Input){.name = text_copy(entry ? entry->name : name),
                   .preparation = preparation_text(preparation),
                   .format = SHEAF_FORMAT_BAL};
  bool loaded = entry                     ? load_entry(input, entry, identify, &start, error)
                : kind == INPUT_GENERATED ? recipe_make_named(name, &input->problem, error)
                                          : load_path(input, name, identify, error);
  if (loaded && identify) complete_hashes(input);
  loaded = loaded &&
           (preparation_apply(preparation, &input->problem, error) || locate_error(error, name));
  input->read_seconds = monotonic_seconds() - start;
  if (!loaded) input_free(input);
  return loaded;
}

void input_free(Input *input) {
  sheaf_problem_free(input->problem);
  free(input->name);
  free(input->preparation);
  *input = (Input){0};
}

json_t *input_record(const Input *input) {
  if (!input->problem) return json_pack("{so}", "name", json_of_text(input->name));
  const sheaf_arrays *arrays = sheaf_problem_arrays(input->problem);
  return json_pack("{so ss ss ss sI sI sI}", "name", json_of_text(input->name), "sha256",
                   input->sha256.hex, "content_sha256", input->content_sha256.hex, "preparation",
                   input->preparation, "cameras", (json_int_t)arrays->pose_count, "points",
                   (json_int_t)arrays->point_count, "observations",
                   (json_int_t)arrays->observation_count);
}
