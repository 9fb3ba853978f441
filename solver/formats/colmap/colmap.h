/* COLMAP's sparse models: a folder of cameras, images and points3D, and since 3.12 also rigs and
 * frames, each as .bin or .txt. */
#pragma once

#include <limits.h>
#include <sheaf/sheaf.h>

typedef enum ColmapFile { CAMERAS, IMAGES, POINTS, RIGS, FRAMES, COLMAP_FILES } ColmapFile;

const char *colmap_file_name(ColmapFile file, bool text);
/* How many of the three files that every model has are there in this form. */
int colmap_files_present(const char *folder, bool text);
/* Whether the path names a file of a whole model. Gives its folder either way. */
bool colmap_is_model_file(const char *path, char folder[PATH_MAX]);

/* Free the problem after a failure too. */
sheaf_status colmap_read(const char *folder, sheaf_problem **problem, sheaf_error *error);

/* If the folder holds a model in the other form, that is rewritten too, or it would go stale. */
sheaf_status colmap_check_write(const sheaf_problem *problem, const char *folder, bool text,
                                sheaf_error *error);
/* The problem must carry a COLMAP model's extras. */
sheaf_status colmap_write(const sheaf_problem *problem, const char *folder, bool text,
                          sheaf_error *error);

static inline bool is_colmap(sheaf_format format) {
  return format == SHEAF_FORMAT_COLMAP_BINARY || format == SHEAF_FORMAT_COLMAP_TEXT;
}
