/* Tells the formats apart by their content. */
#include "formats/bal.h"
#include "support/error.h"

static sheaf_status read_file(const char *path, sheaf_problem **problem, sheaf_error *error) {
  Window window;
  sheaf_status status = window_open(&window, path, true, error);
  if (status == SHEAF_OK) status = bal_read(&window, problem);
  window_close(&window);
  return status;
}

sheaf_status sheaf_problem_read(const char *path, sheaf_problem **problem, sheaf_error *error) {
  if (problem) *problem = NULL;
  if (!path || !problem)
    return fail(error, SHEAF_BAD_INPUT, "sheaf_problem_read was given a NULL argument");
  const sheaf_status status = read_file(path, problem, error);
  if (status != SHEAF_OK) {
    sheaf_problem_free(*problem);
    *problem = NULL;
  }
  return status;
}
