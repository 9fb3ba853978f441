/* Chooses the format of an output. */
#include "formats/bal.h"
#include "formats/output_file.h"
#include "problem/problem.h"
#include "support/error.h"

sheaf_status sheaf_problem_check_write(const sheaf_problem *problem, const char *path,
                                       sheaf_format format, sheaf_error *error) {
  if (!problem || !path || !*path)
    return fail(error, SHEAF_BAD_INPUT, "writing needs a problem and a path");
  bool is_bal = format == SHEAF_FORMAT_AUTO || format == SHEAF_FORMAT_BAL;
  for (int64_t i = 0; i < problem->arrays.camera_count; i++)
    is_bal = is_bal && problem->camera_models[i] == SHEAF_CAMERA_BAL;
  if (!is_bal) return fail(error, SHEAF_UNSUPPORTED, "%s: only BAL problems can be written", path);
  return file_check(path, error);
}

sheaf_status sheaf_problem_write(const sheaf_problem *problem, const char *path,
                                 sheaf_format format, sheaf_error *error) {
  TRY(sheaf_problem_check_write(problem, path, format, error));
  return bal_write(&problem->arrays, path, error);
}
