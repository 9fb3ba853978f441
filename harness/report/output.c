#include "report/output.h"

#include "common/files.h"
#include "common/memory.h"
#include "common/message.h"

#include <errno.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

/* The names of a report's files, one a line. */
static const char MANIFEST[] = ".report-files";

static const char *path_in(Output *output, const char *folder, const char *name) {
  return pool_text(&output->pool, "%s/%s", folder, name);
}

static bool make_subfolders(Output *output, const char *folder, sheaf_error *error) {
  return make_folders(path_in(output, folder, "tables"), error) &&
         make_folders(path_in(output, folder, "plots"), error);
}

static bool cannot_write(Output *output, const char *name, sheaf_error *error) {
  return set_error(error, SHEAF_WRITE_FAILED, "cannot write %s/%s: %s", output->folder, name,
                   strerror(errno));
}

static const char STAGING[] = ".report-XXXXXX";

/* Two reports into one folder take turns. So a staging folder that is there once we hold the lock
 * was left by one that was killed. */
static void lock_and_clear(Output *output) {
  DIR *folder = output->lock = opendir(output->folder);
  if (!folder || TEMP_FAILURE_RETRY(flock(dirfd(folder), LOCK_EX)) != 0) return;
  for (const struct dirent *entry; (entry = readdir(folder));)
    if (strlen(entry->d_name) == strlen(STAGING) &&
        !strncmp(entry->d_name, STAGING, strcspn(STAGING, "X")) &&
        is_folder(pool_text(&output->pool, "%s/%s/plots", output->folder, entry->d_name)))
      remove_tree(path_in(output, output->folder, entry->d_name));
}

bool output_open(Output *output, const char *folder, sheaf_error *error) {
  *output = (Output){.folder = folder};
  if (!make_subfolders(output, folder, error)) return false;
  lock_and_clear(output);
  output->staging = mkdtemp(pool_text(&output->pool, "%s/%s", folder, STAGING));
  return output->staging ? make_subfolders(output, output->staging, error)
                         : cannot_write(output, "report.md", error);
}

FILE *output_begin(Output *output) {
  return output->stream = must_have(open_memstream(&output->bytes, &output->size));
}

static bool closes_cleanly(FILE *stream) {
  const bool had_failed = ferror(stream);
  return fclose(stream) == 0 && !had_failed;
}

void output_end(Output *output, const char *format, ...) {
  char name[256];
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(name, sizeof name, format, arguments);
  va_end(arguments);
  const bool whole = closes_cleanly(output->stream);
  FILE *file = whole ? fopen(path_in(output, output->staging, name), "wbe") : NULL;
  if (file) fwrite(output->bytes, 1, output->size, file);
  const bool written = file && closes_cleanly(file);
  if (!written && !output->error.status) cannot_write(output, name, &output->error);
  free(output->bytes);
  text_list_add(&output->files, name);
}

static void remove_stale_files(Output *output) {
  char *names = load_file(path_in(output, output->folder, MANIFEST), NULL, NULL), *rest = names;
  for (const char *name; (name = strsep(&rest, "\n"));) {
    const bool ours = (text_starts_with(name, "tables/") || text_starts_with(name, "plots/")) &&
                      strchr(name, '/') == strrchr(name, '/');
    if (ours && !path_exists(path_in(output, output->staging, name)))
      unlink(path_in(output, output->folder, name));
  }
  free(names);
}

bool output_commit(Output *output, sheaf_error *error) {
  FILE *manifest = output_begin(output);
  for (size_t i = 0; i < output->files.count; i++)
    fprintf(manifest, "%s\n", output->files.items[i]);
  output_end(output, "%s", MANIFEST);
  if (output->error.status) {
    *error = output->error;
    return false;
  }
  remove_stale_files(output);
  for (char **name = output->files.items; *name; name++)
    if (rename(path_in(output, output->staging, *name), path_in(output, output->folder, *name)))
      return cannot_write(output, *name, error);
  return true;
}

void output_close(Output *output) {
  if (output->staging) remove_tree(output->staging);
  if (output->lock) closedir(output->lock);
  text_list_free(&output->files);
  pool_free(&output->pool);
}
