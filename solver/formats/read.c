/* Tells the formats apart by their content. */
#include "formats/bal.h"
#include "formats/bundler.h"
#include "formats/colmap/colmap.h"
#include "formats/paths.h"
#include "formats/words.h"
#include "support/error.h"

static sheaf_status read_text(Window *window, sheaf_problem **problem) {
  TRY(skip_blanks(window));
  if (window_begins_with(window, BUNDLER_MARK)) return bundler_read(window, problem);
  if (window_begins_with(window, "ply"))
    return window_fail(window, "a PLY file has no observations, so there is no problem to read");
  const sheaf_status status = bal_read(window, problem);
  if (status == SHEAF_BAD_INPUT && pathname_ends_with(window->path, ".out"))
    extend_error(window->error,
                 "; it was read as BAL, because it does not begin with '" BUNDLER_MARK " v0.3'");
  return status;
}

static sheaf_status read_file(const char *path, sheaf_problem **problem, sheaf_error *error) {
  char folder[PATH_MAX];
  if (colmap_is_model_file(path, folder))
    return fail(error, SHEAF_BAD_INPUT,
                "%s: this is one file of a COLMAP model; give its folder, %s", path, folder);
  Window window;
  sheaf_status status = window_open(&window, path, true, error);
  if (status == SHEAF_OK) status = read_text(&window, problem);
  window_close(&window);
  return status;
}

sheaf_status sheaf_problem_read(const char *path, sheaf_problem **problem, sheaf_error *error) {
  if (problem) *problem = NULL;
  if (!path || !problem)
    return fail(error, SHEAF_BAD_INPUT, "sheaf_problem_read was given a NULL argument");
  const sheaf_status status =
      (pathname_is_folder(path) ? colmap_read : read_file)(path, problem, error);
  if (status != SHEAF_OK) {
    sheaf_problem_free(*problem);
    *problem = NULL;
  }
  return status;
}
