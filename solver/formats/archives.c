#include "formats/archives.h"

#include "formats/paths.h"

#include <string.h>

enum { MAX_ENDINGS = 4 };

static const struct {
  const char *name, *mark;
  size_t mark_at, mark_bytes;
  const char *endings[MAX_ENDINGS];
} ARCHIVES[] = {
    {"xz", "\3757zXZ", 0, 5, {".xz"}},
    {"zstd", "\x28\xb5\x2f\xfd", 0, 4, {".zst"}},
    {"zip", "PK\x03\x04", 0, 4, {".zip"}},
    {"7z", "7z\xbc\xaf", 0, 4, {".7z"}},
    /* With the NUL, which no text holds. POSIX's mark, then GNU's. */
    {"tar", "ustar", 257, 6, {".tar", ".tgz", ".tar.gz", ".tar.bz2"}},
    {"tar", "ustar  ", 257, 8, {NULL}},
};
enum { ARCHIVE_COUNT = sizeof ARCHIVES / sizeof *ARCHIVES };

const char *archive_in(const char *bytes, size_t size) {
  for (int i = 0; i < ARCHIVE_COUNT; i++)
    if (size >= ARCHIVES[i].mark_at + ARCHIVES[i].mark_bytes &&
        !memcmp(bytes + ARCHIVES[i].mark_at, ARCHIVES[i].mark, ARCHIVES[i].mark_bytes))
      return ARCHIVES[i].name;
  return NULL;
}

const char *archive_named(const char *path) {
  for (int i = 0; i < ARCHIVE_COUNT; i++)
    for (int j = 0; j < MAX_ENDINGS && ARCHIVES[i].endings[j]; j++)
      if (pathname_ends_with(path, ARCHIVES[i].endings[j])) return ARCHIVES[i].name;
  return NULL;
}
