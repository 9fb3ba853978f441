/* The new files are first written in full to a hidden staging folder. If the output does not exist,
 * that folder becomes it. Otherwise a stand-in, made of hard links to the new files and to all else
 * in the output, takes the output's name in one exchange, and gives it back once the files have
 * been moved in. So the user's folder and their other files keep their identity, and are never
 * deleted. Where no exchange is possible (a mount point, NFS, a vast tree), the files move in
 * without a stand-in. */
#include "formats/output_folder.h"

#include "formats/output_file.h"
#include "formats/paths.h"
#include "support/error.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
  MAX_DEPTH = 32,
  MAX_ENTRIES = 100000,
  OPEN_FOLDER = O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC
};

typedef struct Job {
  const char *path; /* as the caller named it */
  const FolderFile *files;
  int count;
  bool exists;
  char target[PATH_MAX], staging[PATH_MAX], stand_in[PATH_MAX];
  int target_folder, staging_folder;
  int entries_linked;
} Job;

static sheaf_status find_target(Job *job, sheaf_error *error) {
  int descriptor;
  if (!pathname_follow(job->path, job->target, &descriptor)) return fail_write(error, job->path);
  struct stat file;
  job->exists = stat(job->target, &file) == 0;
  if (!job->exists)
    return errno == ENOENT ? check_parent(job->target, job->path, error)
                           : fail_write(error, job->path);
  if (!S_ISDIR(file.st_mode))
    return fail(error, SHEAF_WRITE_FAILED, "%s: cannot write a model's folder in a file's place",
                job->path);
  const bool usable = realpath(job->path, job->target) && access(job->target, W_OK | X_OK) == 0;
  return usable ? SHEAF_OK : fail_write(error, job->path);
}

sheaf_status folder_check(const char *path, sheaf_error *error) {
  return find_target(&(Job){.path = path}, error);
}

static bool is_replaced(const Job *job, const char *name) {
  for (int i = 0; i < job->count; i++)
    if (!strcmp(name, job->files[i].name)) return true;
  return !strcmp(name, basename(job->staging));
}

static DIR *open_listing(int parent, const char *name) {
  const int descriptor = openat(parent, name, OPEN_FOLDER);
  DIR *listing = descriptor < 0 ? NULL : fdopendir(descriptor);
  if (!listing && descriptor >= 0) close(descriptor);
  return listing;
}

static const char *next_entry(DIR *listing, struct stat *file) {
  for (const struct dirent *entry; (entry = readdir(listing));)
    if (strcmp(entry->d_name, ".") && strcmp(entry->d_name, "..") &&
        fstatat(dirfd(listing), entry->d_name, file, AT_SYMLINK_NOFOLLOW) == 0)
      return entry->d_name;
  return NULL;
}

/* NOLINTNEXTLINE(misc-no-recursion): no deeper than MAX_DEPTH */
static bool link_tree(Job *job, int from, const char *name, int to, const char *copy_name,
                      int depth) {
  DIR *listing = depth < MAX_DEPTH ? open_listing(from, name) : NULL;
  if (!listing) return false;
  struct stat file;
  bool linked = fstat(dirfd(listing), &file) == 0 &&
                mkdirat(to, copy_name, (file.st_mode & ALLPERMS) | S_IRWXU) == 0;
  const int copy = linked ? openat(to, copy_name, OPEN_FOLDER) : -1;
  linked = copy >= 0;
  for (const char *entry; linked && (entry = next_entry(listing, &file));) {
    if (depth == 0 && is_replaced(job, entry)) continue;
    if (++job->entries_linked > MAX_ENTRIES) break;
    linked = S_ISDIR(file.st_mode) ? link_tree(job, dirfd(listing), entry, copy, entry, depth + 1)
                                   : linkat(dirfd(listing), entry, copy, entry, 0) == 0;
  }
  linked = linked && job->entries_linked <= MAX_ENTRIES;
  for (int i = 0; linked && depth == 0 && i < job->count; i++)
    if (job->files[i].records)
      linked = linkat(job->staging_folder, job->files[i].name, copy, job->files[i].name, 0) == 0;
  if (copy >= 0) close(copy);
  closedir(listing);
  return linked;
}

/* Removes only files that have another name, so nothing can be lost.
 * NOLINTNEXTLINE(misc-no-recursion): no deeper than MAX_DEPTH */
static void unlink_tree(int parent, const char *name, int depth) {
  DIR *listing = depth < MAX_DEPTH ? open_listing(parent, name) : NULL;
  if (!listing) return;
  struct stat file;
  for (const char *entry; (entry = next_entry(listing, &file));) {
    if (S_ISDIR(file.st_mode))
      unlink_tree(dirfd(listing), entry, depth + 1);
    else if (file.st_nlink > 1)
      unlinkat(dirfd(listing), entry, 0);
  }
  closedir(listing);
  unlinkat(parent, name, AT_REMOVEDIR);
}

static bool exchange(const Job *job) {
  return renameat2(AT_FDCWD, job->stand_in, AT_FDCWD, job->target, RENAME_EXCHANGE) == 0;
}

static bool move_files_in(const Job *job) {
  for (int i = 0; i < job->count; i++) {
    const char *name = job->files[i].name;
    if (job->files[i].records ? renameat(job->staging_folder, name, job->target_folder, name) != 0
                              : unlinkat(job->target_folder, name, 0) != 0 && errno != ENOENT)
      return false;
  }
  (void)fsync(job->target_folder);
  return true;
}

static sheaf_status update_folder(Job *job, sheaf_error *error) {
  const bool named = pathname_temporary(job->stand_in, job->target);
  const bool standing_in =
      named && link_tree(job, AT_FDCWD, job->target, AT_FDCWD, job->stand_in, 0) && exchange(job);
  const bool moved = move_files_in(job);
  if (standing_in && !(moved && exchange(job)))
    return fail(error, SHEAF_WRITE_FAILED,
                "%s: the new model is in place, but the old folder remains as %s: %s", job->path,
                job->stand_in, strerror(errno));
  const sheaf_status status = moved ? SHEAF_OK : fail_write(error, job->path);
  if (named) unlink_tree(AT_FDCWD, job->stand_in, 0);
  return status;
}

static sheaf_status stage_and_publish(Job *job, sheaf_error *error) {
  job->staging_folder = open(job->staging, OPEN_FOLDER);
  if (job->staging_folder < 0) return fail_write(error, job->path);
  for (int i = 0; i < job->count; i++) {
    char staged[PATH_MAX], final[PATH_MAX];
    if (!pathname_join(staged, job->staging, job->files[i].name) ||
        !pathname_join(final, job->path, job->files[i].name))
      return fail_write(error, job->path);
    TRY(pathname_is_folder(final) ? file_check(final, error) : SHEAF_OK);
    if (job->files[i].records) TRY(file_create(staged, final, job->files[i].records, error));
  }
  (void)fsync(job->staging_folder);
  if (job->exists) return update_folder(job, error);
  if (rename(job->staging, job->target) != 0) return fail_write(error, job->path);
  return SHEAF_OK;
}

/* Staging begins inside an existing output, which puts it on the right file system. It moves out
 * where it can, so that a kill leaves nothing in the user's folder. */
static bool make_staging(Job *job) {
  char name[PATH_MAX], inside[PATH_MAX];
  if (!pathname_temporary(job->staging, job->target)) return false;
  if (!job->exists) return mkdir(job->staging, ACCESSPERMS) == 0;
  job->target_folder = open(job->target, OPEN_FOLDER);
  if (job->target_folder < 0 || !pathname_join(name, job->target, "model") ||
      !pathname_temporary(inside, name) || mkdir(inside, ACCESSPERMS) != 0)
    return false;
  if (rename(inside, job->staging) != 0) memcpy(job->staging, inside, sizeof inside);
  return true;
}

sheaf_status folder_replace(const char *path, const FolderFile *files, int count,
                            sheaf_error *error) {
  Job job = {
      .path = path, .files = files, .count = count, .target_folder = -1, .staging_folder = -1};
  TRY(find_target(&job, error));
  const bool staging = make_staging(&job);
  const sheaf_status status = staging ? stage_and_publish(&job, error) : fail_write(error, path);
  if (status == SHEAF_OK) sync_parent(job.target);
  for (int i = 0; status != SHEAF_OK && job.staging_folder >= 0 && i < count; i++)
    unlinkat(job.staging_folder, files[i].name, 0);
  if (staging) rmdir(job.staging);
  if (job.staging_folder >= 0) close(job.staging_folder);
  if (job.target_folder >= 0) close(job.target_folder);
  return status;
}
