/* Chooses the format of an output, and converts the problem if that format needs it. */
#include "formats/archives.h"
#include "formats/bal.h"
#include "formats/bundler.h"
#include "formats/colmap/colmap.h"
#include "formats/conversion.h"
#include "formats/extras.h"
#include "formats/output_file.h"
#include "formats/paths.h"
#include "formats/ply.h"
#include "support/error.h"

#include <stdio.h>
#include <string.h>

static sheaf_format folder_format(const sheaf_problem *problem, const char *path) {
  if (is_colmap(problem->format)) return problem->format;
  return colmap_files_present(path, true) > colmap_files_present(path, false)
             ? SHEAF_FORMAT_COLMAP_TEXT
             : SHEAF_FORMAT_COLMAP_BINARY;
}

sheaf_format sheaf_problem_output_format(const sheaf_problem *problem, const char *path) {
  if (pathname_ends_with(path, "/") || pathname_is_folder(path))
    return folder_format(problem, path);
  char name[PATH_MAX];
  snprintf(name, sizeof name, "%s", basename(path));
  const bool compressed = pathname_ends_with(name, ".gz") || pathname_ends_with(name, ".bz2");
  if (compressed) *strrchr(name, '.') = '\0';
  if (pathname_ends_with(name, ".ply")) return SHEAF_FORMAT_PLY;
  if (pathname_ends_with(name, ".out")) return SHEAF_FORMAT_BUNDLER;
  if (pathname_ends_with(name, ".txt") || pathname_ends_with(name, ".bal")) return SHEAF_FORMAT_BAL;
  if (problem->format == SHEAF_FORMAT_BUNDLER) return SHEAF_FORMAT_BUNDLER;
  if (compressed || (!is_colmap(problem->format) && has_only_bal_cameras(&problem->arrays)))
    return SHEAF_FORMAT_BAL;
  return folder_format(problem, path);
}

/* Names that would mislead whoever reads the output, or break the model around it. */
static sheaf_status check_name(const char *path, sheaf_error *error) {
  if (pathname_is_folder(path)) return SHEAF_OK;
  char folder[PATH_MAX];
  if (colmap_is_model_file(path, folder))
    return fail(error, SHEAF_BAD_INPUT,
                "%s: this is one file of a COLMAP model; to replace the model, give its folder, %s",
                path, folder);
  const char *archive = archive_named(path);
  if (!archive) return SHEAF_OK;
  return fail(
      error, SHEAF_UNSUPPORTED,
      "%s: cannot write %s files; a further .gz or .bz2 compresses a BAL, Bundler or PLY file",
      path, archive);
}

sheaf_status sheaf_problem_check_write(const sheaf_problem *problem, const char *path,
                                       sheaf_format format, sheaf_error *error) {
  if (!problem || !path || !*path)
    return fail(error, SHEAF_BAD_INPUT, "writing needs a problem and a path");
  if ((unsigned)format > SHEAF_FORMAT_PLY)
    return fail(error, SHEAF_BAD_INPUT, "%s: there is no format %d", path, (int)format);
  TRY(check_name(path, error));
  if (format == SHEAF_FORMAT_AUTO) format = sheaf_problem_output_format(problem, path);
  if (is_colmap(format))
    return colmap_check_write(problem, path, format == SHEAF_FORMAT_COLMAP_TEXT, error);
  if (format != SHEAF_FORMAT_PLY) TRY(check_fits_bal(problem, path, error));
  return file_check(path, error);
}

static sheaf_status convert_for(const sheaf_problem *problem, sheaf_format format,
                                sheaf_problem **converted, sheaf_error *error) {
  if (format == problem->format || format == SHEAF_FORMAT_PLY) return SHEAF_OK;
  if (is_colmap(format))
    return is_colmap(problem->format) ? SHEAF_OK : convert_to_colmap(problem, converted, error);
  if (format == SHEAF_FORMAT_BAL && has_only_bal_cameras(&problem->arrays)) return SHEAF_OK;
  return convert_to_bal(problem, converted, error);
}

static sheaf_status write_as(const sheaf_problem *problem, const char *path, sheaf_format format,
                             sheaf_error *error) {
  switch (format) {
  case SHEAF_FORMAT_BAL: return bal_write(&problem->arrays, path, error);
  case SHEAF_FORMAT_BUNDLER: return bundler_write(problem, path, error);
  case SHEAF_FORMAT_PLY: return ply_write(problem, path, error);
  default: return colmap_write(problem, path, format == SHEAF_FORMAT_COLMAP_TEXT, error);
  }
}

sheaf_status sheaf_problem_write(const sheaf_problem *problem, const char *path,
                                 sheaf_format format, sheaf_error *error) {
  TRY(sheaf_problem_check_write(problem, path, format, error));
  if (format == SHEAF_FORMAT_AUTO) format = sheaf_problem_output_format(problem, path);
  sheaf_problem *converted = NULL;
  sheaf_status status = convert_for(problem, format, &converted, error);
  if (status == SHEAF_OK) status = write_as(converted ? converted : problem, path, format, error);
  sheaf_problem_free(converted);
  return status;
}
