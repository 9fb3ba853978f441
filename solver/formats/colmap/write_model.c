#include "formats/colmap/writing.h"
#include "formats/extras.h"
#include "formats/output_folder.h"
#include "formats/words.h"
#include "support/error.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static bool writes_form(const char *folder, bool asked_for_text, bool text) {
  return text == asked_for_text || colmap_files_present(folder, text) == 3;
}

sheaf_status colmap_check_write(const sheaf_problem *problem, const char *folder, bool text,
                                sheaf_error *error) {
  const Extras *extras = extras_of(problem);
  const int64_t names = writes_form(folder, text, true) ? COUNT(extras->images, ColmapImage) : 0;
  for (int64_t i = 0; i < names; i++) {
    const ColmapImage *image = ITEMS(extras->images, ColmapImage) + i;
    const char *name = extras->names.bytes + image->name;
    if (!*name || strchr(name, '\n') || is_blank(*name) || is_blank(name[strlen(name) - 1]))
      return fail(error, SHEAF_UNSUPPORTED,
                  "%s: the name of image %" PRId64 " would be lost, as a text model cannot hold an "
                  "empty one, a line break or a blank at either end. Write a binary model instead",
                  folder, image->id);
  }
  return folder_check(folder, error);
}

static sheaf_status write_files(Writing model, const char *folder, sheaf_error *error) {
  const Extras *extras = extras_of(model.problem);
  const bool present[COLMAP_FILES] = {true, true, true, extras->has_rigs, extras->has_frames};
  Writing writings[2 * COLMAP_FILES];
  Records records[2 * COLMAP_FILES];
  FolderFile files[2 * COLMAP_FILES];
  int count = 0;
  for (int text = 0; text < 2; text++) {
    if (!writes_form(folder, model.text, text)) continue;
    for (ColmapFile file = CAMERAS; file < COLMAP_FILES; file++, count++) {
      writings[count] = (Writing){model.problem, model.tracks, model.residuals, file, text};
      records[count] = colmap_records(&writings[count]);
      files[count] =
          (FolderFile){colmap_file_name(file, text), present[file] ? &records[count] : NULL};
    }
  }
  return folder_replace(folder, files, count, error);
}

sheaf_status colmap_write(const sheaf_problem *problem, const char *folder, bool text,
                          sheaf_error *error) {
  const size_t bytes = (problem->arrays.observation_count + 1) * sizeof(double[2]);
  double *residuals = malloc(bytes);
  if (!residuals) return fail_host_memory(error, bytes, "the points' errors");
  Writing model = {.problem = problem, .residuals = residuals, .text = text};
  sheaf_status status = sheaf_problem_residuals(problem, residuals, error);
  if (status == SHEAF_OK) status = group_by_point(&problem->arrays, &model.tracks, error);
  if (status == SHEAF_OK) status = write_files(model, folder, error);
  grouping_free(&model.tracks);
  free(residuals);
  return status;
}
