#include "formats/paths.h"

#include "support/error.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

enum { MAX_LINKS = 40 };

bool pathname_ends_with(const char *path, const char *ending) {
  const size_t length = strlen(path), ending_length = strlen(ending);
  return length >= ending_length && !strcasecmp(path + length - ending_length, ending);
}

bool pathname_is_folder(const char *path) {
  struct stat file;
  return stat(path, &file) == 0 && S_ISDIR(file.st_mode);
}

bool pathname_join(char joined[PATH_MAX], const char *folder, const char *name) {
  const char *slash = !*folder || pathname_ends_with(folder, "/") ? "" : "/";
  if (snprintf(joined, PATH_MAX, "%s%s%s", folder, slash, name) < PATH_MAX) return true;
  errno = ENAMETOOLONG;
  return false;
}

void pathname_parent(char parent[PATH_MAX], const char *path) {
  const char *slash = strrchr(path, '/');
  if (slash)
    snprintf(parent, PATH_MAX, "%.*s", slash == path ? 1 : (int)(slash - path), path);
  else
    snprintf(parent, PATH_MAX, ".");
}

static bool is_descriptor_folder(const char *folder) {
  struct stat given, own;
  return stat(folder, &given) == 0 && stat("/proc/self/fd", &own) == 0 &&
         given.st_dev == own.st_dev && given.st_ino == own.st_ino;
}

bool pathname_follow(const char *path, char target[PATH_MAX], int *descriptor) {
  *descriptor = -1;
  if (!pathname_join(target, "", path)) return false;
  for (int links = 0; links < MAX_LINKS; links++) {
    for (size_t end = strlen(target); end > 1 && target[end - 1] == '/';) target[--end] = '\0';
    char link[PATH_MAX], parent[PATH_MAX];
    const ssize_t length = readlink(target, link, sizeof link - 1);
    if (length < 0) return true;
    link[length] = '\0';
    pathname_parent(parent, target);
    if (is_descriptor_folder(parent)) {
      *descriptor = (int)strtol(basename(target), NULL, 10);
      return true;
    }
    if (!pathname_join(target, link[0] == '/' ? "" : parent, link)) return false;
  }
  errno = ELOOP;
  return false;
}

bool pathname_temporary(char temporary[PATH_MAX], const char *target) {
  struct timespec now;
  clock_gettime(CLOCK_REALTIME, &now);
  char parent[PATH_MAX], name[NAME_MAX + 1];
  pathname_parent(parent, target);
  snprintf(name, sizeof name, ".%.128s.%d-%lx.partial", basename(target), gettid(), now.tv_nsec);
  return pathname_join(temporary, parent, name);
}

void sync_parent(const char *path) {
  char parent[PATH_MAX];
  pathname_parent(parent, path);
  const int folder = open(parent, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  if (folder < 0) return;
  (void)fsync(folder);
  close(folder);
}

sheaf_status fail_write(sheaf_error *error, const char *path) {
  return fail(error, SHEAF_WRITE_FAILED, "%s: cannot write: %s", path, strerror(errno));
}

sheaf_status check_parent(const char *target, const char *path, sheaf_error *error) {
  char parent[PATH_MAX];
  pathname_parent(parent, target);
  if (access(parent, W_OK | X_OK) == 0) return SHEAF_OK;
  if (errno != ENOENT) return fail_write(error, path);
  return fail(error, SHEAF_WRITE_FAILED, "%s: cannot write: there is no folder %s", path, parent);
}
