#include "cli/destinations.h"

#include "common/files.h"
#include "common/memory.h"
#include "common/message.h"

#include <libgen.h>
#include <stdlib.h>
#include <string.h>

const char *destination_named(const char *word) {
  return word && !strcmp(word, "-") ? "/dev/stdout" : word;
}

bool is_standard_output(const char *path) {
  return path && (!strcmp(path, "/dev/stdout") || !strcmp(path, "/dev/fd/1"));
}

/* One spelling for each place, also where nothing is yet. */
static char *full_path(const char *path) {
  char *full = realpath(path, NULL);
  if (full) return full;
  char *parent = parent_folder(path), *real_parent = realpath(parent, NULL);
  char *copy = text_copy(path);
  full = text_format("%s/%s", real_parent ? real_parent : parent, basename(copy));
  free(copy);
  free(real_parent);
  free(parent);
  return full;
}

static bool same_place(const char *a, const char *b) {
  char *first = full_path(a), *second = full_path(b);
  const bool same = !strcmp(first, second);
  free(first);
  free(second);
  return same;
}

static bool lies_in(const char *path, const char *folder) {
  char *parent = parent_folder(path);
  const bool inside = same_place(parent, folder);
  free(parent);
  return inside;
}

static bool has_model_file_name(const char *path) {
  static const char *const NAMES[] = {"cameras", "images", "points3D", "rigs", "frames"};
  const char *slash = strrchr(path, '/'), *name = slash ? slash + 1 : path;
  for (size_t i = 0; i < COUNT_OF(NAMES); i++) {
    if (!text_starts_with(name, NAMES[i])) continue;
    const char *ending = name + strlen(NAMES[i]);
    return !strcmp(ending, ".bin") || !strcmp(ending, ".txt");
  }
  return false;
}

bool would_replace(const char *path, const char *problem) {
  if (!problem) return false;
  if (has_model_file_name(path) && lies_in(path, problem)) return true;
  return path_exists(problem) ? same_file(path, problem) : same_place(path, problem);
}

static bool log_awaits_output(const SolveRequest *request) {
  return request->log_path && request->output_path && !path_exists(request->output_path) &&
         lies_in(request->log_path, request->output_path);
}

bool check_log_destination(const SolveRequest *request, sheaf_error *error) {
  const char *log = request->log_path;
  if (!log) return true;
  if (is_standard_output(log) && is_standard_output(request->output_path))
    return set_error(error, SHEAF_BAD_OPTION,
                     "only one of --log and --output can go to standard output");
  if (would_replace(log, request->input) || would_replace(log, request->output_path))
    return set_error(error, SHEAF_BAD_OPTION, "%s: the log would replace the problem", log);
  return log_awaits_output(request) || can_save_file(log, error);
}

bool check_output_destination(const SolveRequest *request, const Input *input, sheaf_error *error) {
  const char *path = request->output_path;
  if (!path) return true;
  if (input->format != SHEAF_FORMAT_BAL && sheaf_problem_format(input->problem) != input->format)
    return set_error(error, SHEAF_BAD_OPTION,
                     "%s cannot be written back once min_depth has dropped observations, because "
                     "its names, colours and tracks would be lost",
                     input->name);
  const sheaf_format format = sheaf_problem_output_format(input->problem, path);
  if (sheaf_problem_check_write(input->problem, path, format, error) != SHEAF_OK) return false;
  const bool is_model = format == SHEAF_FORMAT_COLMAP_BINARY || format == SHEAF_FORMAT_COLMAP_TEXT;
  if (!is_model && log_awaits_output(request))
    return set_error(error, SHEAF_BAD_OPTION, "%s: the output %s will be a file, not a folder",
                     request->log_path, path);
  const char *lost;
  for (size_t i = 0;
       format != SHEAF_FORMAT_PLY && (lost = sheaf_problem_omission(input->problem, format, i));
       i++)
    complain("lost in %s: %s", path, lost);
  return true;
}

bool make_log_folder(const SolveRequest *request, sheaf_error *error) {
  return !log_awaits_output(request) || make_folders(request->output_path, error);
}
