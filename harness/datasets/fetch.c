/* Beside a download NAME lie NAME.part while it is incomplete, NAME.lock, and NAME.sha256 if the
 * catalogue has no hash for it. */
#include "datasets/fetch.h"

#include "common/clock.h"
#include "common/files.h"
#include "common/message.h"
#include "datasets/cache.h"
#include "datasets/transfer.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

static const char HOME_URL[] = "https://grail.cs.washington.edu/projects/bal/data";
enum { MOST_FRUITLESS_ATTEMPTS = 4 };
static const double FIRST_PAUSE_SECONDS = 0.2;

typedef struct Fetch {
  const CatalogEntry *entry;
  char *url, *path, *partial_path, *hash_path;
  Sha256 expected;
  Input parsed; /* if it had to be read to be checked */
} Fetch;

static char *relative_path(const char *base, const CatalogEntry *entry) {
  return text_format("%s%s%s/problem-%jd-%jd-pre.txt.bz2", base,
                     text_ends_with(base, "/") ? "" : "/", entry->family, (intmax_t)entry->cameras,
                     (intmax_t)entry->points);
}

char *download_path(const CatalogEntry *entry) {
  char *folder = cache_path("bal"), *path = relative_path(folder, entry);
  free(folder);
  return path;
}

/* NULL for a mirror of any other kind. A folder's name may have spaces. */
static char *download_url(const CatalogEntry *entry) {
  const char *mirror = getenv("SHEAF_MIRROR");
  if (!mirror || !*mirror) mirror = HOME_URL;
  if (*mirror != '/' && !text_starts_with(mirror, "file://") &&
      !text_starts_with(mirror, "http://") && !text_starts_with(mirror, "https://"))
    return NULL;
  char *base = text_copy(*mirror == '/' ? "file://" : "");
  for (; *mirror; mirror++) text_append(&base, *mirror == ' ' ? "%%%02x" : "%c", *mirror);
  char *url = relative_path(base, entry);
  free(base);
  return url;
}

static Sha256 expected_hash(const Fetch *fetch) {
  Sha256 hash = fetch->entry->sha256;
  char *recorded = hash.hex[0] ? NULL : load_file(fetch->hash_path, NULL, NULL);
  if (recorded && strspn(recorded, "0123456789abcdef") == sizeof hash.hex - 1)
    memcpy(hash.hex, recorded, sizeof hash.hex - 1);
  free(recorded);
  return hash;
}

static bool is_bzip2(const char *path) {
  char start[3] = "";
  FILE *stream = fopen(path, "rbe");
  const bool found = stream && fread(start, 1, 3, stream) == 3 && !memcmp(start, "BZh", 3);
  if (stream) fclose(stream);
  return found;
}

/* Only reading all of it shows that nothing is missing. */
static bool check_sizes(Fetch *fetch, const char *path, sheaf_error *error) {
  const CatalogEntry *entry = fetch->entry;
  input_free(&fetch->parsed);
  if (sheaf_problem_read(path, &fetch->parsed.problem, error) != SHEAF_OK) return false;
  const sheaf_arrays *arrays = sheaf_problem_arrays(fetch->parsed.problem);
  return (arrays->pose_count == entry->cameras && arrays->point_count == entry->points) ||
         set_error(error, SHEAF_WRITE_FAILED, "it has %jd cameras and %jd points, not %jd and %jd",
                   (intmax_t)arrays->pose_count, (intmax_t)arrays->point_count,
                   (intmax_t)entry->cameras, (intmax_t)entry->points);
}

/* In the format of sha256sum. */
static bool record_hash(Fetch *fetch, Sha256 hash, sheaf_error *error) {
  char *line = text_format("%s  %s\n", hash.hex, basename(fetch->path));
  const bool saved = save_file(fetch->hash_path, line, strlen(line), error);
  free(line);
  fetch->parsed.sha256 = hash;
  return saved;
}

static bool verify(Fetch *fetch, const char *path, sheaf_error *error) {
  if (!is_bzip2(path))
    return set_error(error, SHEAF_WRITE_FAILED, "it is not a bzip2 file; perhaps an error page");
  Sha256 hash;
  if (!sha256_of_file(path, &hash, error)) return false;
  if (!fetch->expected.hex[0])
    return check_sizes(fetch, path, error) && record_hash(fetch, hash, error);
  return !strcmp(hash.hex, fetch->expected.hex) ||
         set_error(error, SHEAF_WRITE_FAILED, "its SHA-256 is %s, but %s has %s", hash.hex,
                   fetch->entry->sha256.hex[0] ? "the catalogue" : fetch->hash_path,
                   fetch->expected.hex);
}

/* A wrong file is worth another attempt if it was pieced together, or is a server's complaint. */
static TransferOutcome attempt(Fetch *fetch, sheaf_error *error) {
  const bool resumed = file_size(fetch->partial_path) > 0;
  const TransferOutcome outcome =
      transfer_file(fetch->url, fetch->partial_path, fetch->entry->name, error);
  if (outcome != TRANSFER_COMPLETE || verify(fetch, fetch->partial_path, error)) return outcome;
  const bool complaint = text_starts_with(fetch->url, "http") && !is_bzip2(fetch->partial_path);
  unlink(fetch->partial_path);
  return resumed || complaint ? TRANSFER_BROKE_OFF : TRANSFER_REFUSED;
}

static bool download(Fetch *fetch, sheaf_error *error) {
  static bool credited;
  if (!credited) fprintf(stderr, "%s\n", CATALOG_CREDIT);
  credited = true;
  complain("fetching %s from %s", fetch->entry->name, fetch->url);

  int64_t furthest = 0;
  TransferOutcome outcome;
  for (int fruitless = 0; (outcome = attempt(fetch, error)) == TRANSFER_BROKE_OFF;) {
    const int64_t size = file_size(fetch->partial_path);
    if (size > furthest) furthest = size, fruitless = 0;
    if (++fruitless == MOST_FRUITLESS_ATTEMPTS) break;
    complain("%s: %s; trying again", fetch->entry->name, error->message);
    sleep_seconds(FIRST_PAUSE_SECONDS * (1 << (fruitless - 1)));
  }
  if (!file_size(fetch->partial_path)) unlink(fetch->partial_path);
  if (outcome != TRANSFER_COMPLETE) return locate_error(error, fetch->url);
  return rename(fetch->partial_path, fetch->path) == 0 ||
         set_error(error, SHEAF_WRITE_FAILED, "cannot write %s: %s", fetch->path, strerror(errno));
}

/* The lock ends with its descriptor, so a killed process leaves none. */
static int take_lock(const Fetch *fetch, sheaf_error *error) {
  char *folder = parent_folder(fetch->path), *path = text_format("%s.lock", fetch->path);
  int lock = -1;
  if (make_folders(folder, error) && (lock = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0666)) < 0)
    set_error(error, SHEAF_WRITE_FAILED, "cannot write %s: %s", path, strerror(errno));
  if (lock >= 0 && flock(lock, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
    complain("waiting for another process that is fetching %s", fetch->entry->name);
    TEMP_FAILURE_RETRY(flock(lock, LOCK_EX));
  }
  free(folder);
  free(path);
  return lock;
}

static bool is_present(Fetch *fetch, sheaf_error *error) {
  fetch->expected = expected_hash(fetch);
  return path_exists(fetch->path) && verify(fetch, fetch->path, error);
}

static bool fetch_under_lock(Fetch *fetch, sheaf_error *error) {
  const int lock = take_lock(fetch, error);
  if (lock < 0) return false;
  bool done = is_present(fetch, error);
  if (!done && path_exists(fetch->path)) complain("%s is damaged: %s", fetch->path, error->message);
  done = done || download(fetch, error);
  close(lock);
  return done;
}

bool fetch_problem(const CatalogEntry *entry, sheaf_error *error) {
  Fetch fetch = {.entry = entry, .url = download_url(entry), .path = download_path(entry)};
  fetch.partial_path = text_format("%s.part", fetch.path);
  fetch.hash_path = text_format("%s.sha256", fetch.path);
  sheaf_error cause = {0};
  const bool done = is_present(&fetch, &cause) || (fetch.url && fetch_under_lock(&fetch, &cause));
  if (!done && !fetch.url)
    set_error(error, SHEAF_BAD_OPTION, "SHEAF_MIRROR must start with https://, http:// or file://");
  else if (!done)
    set_error(error, SHEAF_WRITE_FAILED, "cannot fetch %s: %s", entry->name, cause.message);

  FileStamp stamp;
  if (done && fetch.parsed.problem && stamp_file(fetch.path, &stamp))
    cache_store(fetch.path, &stamp, &fetch.parsed);
  input_free(&fetch.parsed);
  free(fetch.url);
  free(fetch.path);
  free(fetch.partial_path);
  free(fetch.hash_path);
  return done;
}
