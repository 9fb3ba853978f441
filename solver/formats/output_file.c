#include "formats/output_file.h"

#include "formats/paths.h"
#include "support/error.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct Target {
  char path[PATH_MAX];
  int descriptor; /* an open file of this process, or -1 */
  bool in_place;
} Target;

static sheaf_status find_target(const char *path, Target *target, sheaf_error *error) {
  if (!pathname_follow(path, target->path, &target->descriptor)) return fail_write(error, path);
  if (target->descriptor >= 0) return SHEAF_OK;
  struct stat file;
  const bool exists = stat(target->path, &file) == 0;
  if (!exists && errno != ENOENT) return fail_write(error, path);
  if (pathname_ends_with(path, "/") || (exists && S_ISDIR(file.st_mode)))
    return fail(error, SHEAF_WRITE_FAILED, "%s: cannot write a file in a folder's place", path);
  if (exists && access(target->path, W_OK) != 0) return fail_write(error, path);
  target->in_place = exists && !S_ISREG(file.st_mode);
  return target->in_place ? SHEAF_OK : check_parent(target->path, path, error);
}

sheaf_status file_check(const char *path, sheaf_error *error) {
  Target target = {0};
  return find_target(path, &target, error);
}

static sheaf_status close_written(int descriptor, sheaf_status status, const char *path,
                                  sheaf_error *error) {
  const bool closed = close(descriptor) == 0;
  return closed || status != SHEAF_OK ? status : fail_write(error, path);
}

sheaf_status file_create(const char *path, const char *final_path, const Records *records,
                         sheaf_error *error) {
  struct stat old;
  const bool replaces = stat(final_path, &old) == 0;
  const int descriptor =
      open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, replaces ? 0600 : 0666);
  if (descriptor < 0) return fail_write(error, final_path);
  if (replaces) { /* Not every user may give a file away, nor every file system keep a mode. */
    (void)!fchown(descriptor, old.st_uid, -1);
    (void)!fchown(descriptor, -1, old.st_gid);
    (void)fchmod(descriptor, old.st_mode & ACCESSPERMS);
  }
  sheaf_status status = records_write(records, descriptor, final_path, error);
  if (status == SHEAF_OK && fsync(descriptor) != 0 && errno != EINVAL)
    status = fail_write(error, final_path);
  status = close_written(descriptor, status, final_path, error);
  if (status != SHEAF_OK) unlink(path);
  return status;
}

sheaf_status file_replace(const char *path, const Records *records, sheaf_error *error) {
  Target target = {0};
  TRY(find_target(path, &target, error));
  if (target.descriptor >= 0) return records_write(records, target.descriptor, path, error);
  if (target.in_place) {
    const int descriptor = open(target.path, O_WRONLY | O_CLOEXEC);
    if (descriptor < 0) return fail_write(error, path);
    return close_written(descriptor, records_write(records, descriptor, path, error), path, error);
  }
  char temporary[PATH_MAX];
  if (!pathname_temporary(temporary, target.path)) return fail_write(error, path);
  TRY(file_create(temporary, path, records, error));
  if (rename(temporary, target.path) != 0) {
    const sheaf_status status = fail_write(error, path);
    unlink(temporary);
    return status;
  }
  sync_parent(target.path);
  return SHEAF_OK;
}
