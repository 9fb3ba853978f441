#include "support/scratch.h"

#include "support/testing.h"

#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static char *folder;
static pid_t owner;
static char **kept;
static size_t kept_count;

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *walk) {
  (void)status, (void)type, (void)walk;
  remove(path);
  return 0;
}

static void clean_up(void) {
  if (getpid() == owner) nftw(folder, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
}

static char *keep(char *text) {
  char **grown = reallocarray(kept, kept_count + 1, sizeof *kept);
  if (!grown || !text) abort();
  kept = grown;
  return kept[kept_count++] = text;
}

static void make_folder(void) {
  const char *base = getenv("TMPDIR");
  assert_true(asprintf(&folder, "%s/sheaf-test-XXXXXX", base && *base ? base : "/tmp") > 0);
  assert_non_null(mkdtemp(folder));
  owner = getpid();
  atexit(clean_up);
}

const char *scratch_path(const char *format, ...) {
  if (!folder) make_folder();
  char *name = NULL, *path = NULL;
  va_list arguments;
  va_start(arguments, format);
  const int length = vasprintf(&name, format, arguments);
  va_end(arguments);
  assert_true(length >= 0 && asprintf(&path, "%s/%s", folder, name) > 0);
  free(name);
  return keep(path);
}

const char *scratch_write_bytes(const char *name, const void *bytes, size_t size) {
  for (const char *slash = strchr(name, '/'); slash; slash = strchr(slash + 1, '/'))
    mkdir(scratch_path("%.*s", (int)(slash - name), name), 0777);
  const char *path = scratch_path("%s", name);
  FILE *stream = fopen(path, "wb");
  const size_t written = stream ? fwrite(bytes, 1, size, stream) : 0;
  if (!stream || fclose(stream) != 0 || written != size) fail_msg("cannot write %s", path);
  return path;
}

const char *scratch_write(const char *name, const char *text) {
  return scratch_write_bytes(name, text, strlen(text));
}

const char *scratch_read(const char *path, size_t *size) {
  struct stat status = {0};
  if (stat(path, &status) != 0) fail_msg("cannot read %s", path);
  char *bytes = keep(calloc((size_t)status.st_size + 1, 1));
  FILE *stream = fopen(path, "rb");
  const size_t length = stream ? fread(bytes, 1, (size_t)status.st_size, stream) : 0;
  if (stream) fclose(stream);
  assert_int_equal(length, status.st_size);
  if (size) *size = length;
  return bytes;
}
