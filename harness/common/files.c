#include "common/files.h"

#include "common/memory.h"
#include "common/message.h"
#include "common/text.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <libgen.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static mode_t path_mode(const char *path) {
  struct stat status;
  return stat(path, &status) == 0 ? status.st_mode : 0;
}

bool path_exists(const char *path) { return path_mode(path) != 0; }
bool is_folder(const char *path) { return S_ISDIR(path_mode(path)); }
bool is_regular_file(const char *path) { return S_ISREG(path_mode(path)); }

int64_t file_size(const char *path) {
  struct stat status;
  return stat(path, &status) == 0 ? status.st_size : 0;
}

char *parent_folder(const char *path) {
  char *copy = text_copy(path), *parent = text_copy(dirname(copy));
  free(copy);
  return parent;
}

static bool cannot_write(const char *path, int cause, sheaf_error *error) {
  return set_error(error, SHEAF_WRITE_FAILED, "cannot write %s: %s", path, strerror(cause));
}

bool make_folders(const char *path, sheaf_error *error) {
  char *prefix = text_format("%s/", path);
  int cause = *path ? 0 : ENOENT;
  for (char *slash = strchr(prefix + 1, '/'); slash && !cause; slash = strchr(slash + 1, '/')) {
    *slash = '\0';
    if (mkdir(prefix, 0777) != 0) cause = errno == EEXIST ? ENOTDIR : errno;
    if (is_folder(prefix)) cause = 0;
    *slash = '/';
  }
  free(prefix);
  return !cause || set_error(error, SHEAF_WRITE_FAILED, "cannot make the folder %s: %s", path,
                             strerror(cause));
}

char *make_temporary_folder(sheaf_error *error) {
  const char *base = getenv("TMPDIR");
  char *path = text_format("%s/sheaf-XXXXXX", base && *base ? base : "/tmp");
  if (mkdtemp(path)) return path;
  cannot_write(path, errno, error);
  free(path);
  return NULL;
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *walk) {
  (void)status, (void)type, (void)walk;
  remove(path);
  return 0;
}

void remove_tree(const char *path) { nftw(path, remove_entry, 16, FTW_DEPTH | FTW_PHYS); }

char *load_file(const char *path, size_t *size, sheaf_error *error) {
  FILE *stream = fopen(path, "rbe");
  if (!stream && errno == ENOMEM) must_have(stream);
  char *bytes = NULL;
  size_t length = 0;
  for (size_t capacity = 1 << 16; stream && !feof(stream) && !ferror(stream); capacity *= 2) {
    bytes = must_reallocate(bytes, capacity + 1, 1);
    length += fread(bytes + length, 1, capacity - length, stream);
    bytes[length] = '\0';
  }
  if (!stream || ferror(stream)) {
    set_error(error, SHEAF_BAD_INPUT, "cannot read %s: %s", path, strerror(errno));
    free(bytes);
    bytes = NULL;
  }
  if (stream) fclose(stream);
  if (size) *size = length;
  return bytes;
}

/* The name is short whatever the target's length, and unique even on a shared file system. */
static FILE *open_temporary(AtomicFile *file) {
  uint64_t tag = 0;
  if (getentropy(&tag, sizeof tag) != 0) return NULL;
  char *folder = parent_folder(file->path);
  file->temporary = text_format("%s/.sheaf-%016jx.tmp", folder, (uintmax_t)tag);
  free(folder);
  return fopen(file->temporary, "wbxe");
}

bool atomic_file_open(AtomicFile *file, const char *path, sheaf_error *error) {
  const mode_t mode = path_mode(path);
  /* A link's target is replaced, not the link. */
  char target[PATH_MAX];
  *file = (AtomicFile){.path = text_copy(S_ISREG(mode) && realpath(path, target) ? target : path)};
  const bool direct = !*path || (mode && !S_ISREG(mode)) || text_starts_with(path, "/dev/std") ||
                      text_starts_with(path, "/dev/fd/");
  file->stream = direct ? fopen(path, "abe") : open_temporary(file);
  if (!file->stream) {
    cannot_write(path, errno, error);
    atomic_file_abandon(file);
    return false;
  }
  if (S_ISREG(mode)) fchmod(fileno(file->stream), mode & 0777);
  return true;
}

static void sync_parent(const char *path) {
  char *parent = parent_folder(path);
  const int folder = open(parent, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  free(parent);
  if (folder < 0) return;
  fsync(folder);
  close(folder);
}

bool atomic_file_commit(AtomicFile *file, sheaf_error *error) {
  bool done = fflush(file->stream) == 0 && !ferror(file->stream);
  if (done && file->temporary)
    done = (file->skip_sync || fsync(fileno(file->stream)) == 0) &&
           rename(file->temporary, file->path) == 0;
  if (!done) cannot_write(file->path, errno ? errno : EIO, error);
  if (done && file->temporary && !file->skip_sync) sync_parent(file->path);
  atomic_file_abandon(file);
  return done;
}

void atomic_file_abandon(AtomicFile *file) {
  if (file->stream) fclose(file->stream);
  if (file->stream && file->temporary) unlink(file->temporary);
  free(file->path);
  free(file->temporary);
  *file = (AtomicFile){0};
}

bool can_save_file(const char *path, sheaf_error *error) {
  if (S_ISFIFO(path_mode(path))) return true; /* closing it would end its reader */
  AtomicFile file;
  if (!atomic_file_open(&file, path, error)) return false;
  atomic_file_abandon(&file);
  return true;
}

bool same_file(const char *a, const char *b) {
  struct stat first, second;
  if (stat(a, &first) != 0 || stat(b, &second) != 0) return !strcmp(a, b);
  return S_ISREG(first.st_mode) && first.st_dev == second.st_dev && first.st_ino == second.st_ino;
}

bool save_file(const char *path, const void *bytes, size_t size, sheaf_error *error) {
  AtomicFile file;
  if (!atomic_file_open(&file, path, error)) return false;
  fwrite(bytes, 1, size, file.stream);
  return atomic_file_commit(&file, error);
}
