#include "fuzz/fuzzing.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void require(bool holds, const char *what) {
  if (holds) return;
  fprintf(stderr, "broken promise: %s\n", what);
  abort();
}

void save_bytes(const char *path, const void *bytes, size_t size) {
  FILE *file = fopen(path, "wb");
  require(file && fwrite(bytes, 1, size, file) == size && fclose(file) == 0, path);
}

void convert_seed(const char *from, const char *to, sheaf_format format) {
  sheaf_problem *problem;
  sheaf_error error;
  require(!sheaf_problem_read(from, &problem, &error) &&
              !sheaf_problem_write(problem, to, format, &error),
          error.message);
  sheaf_problem_free(problem);
}

static void check_round_trip(const sheaf_problem *problem) {
  const sheaf_format format = sheaf_problem_format(problem);
  char path[32];
  snprintf(path, sizeof path, "copy%d", format);
  sheaf_problem *back = NULL;
  sheaf_error error;
  require(!sheaf_problem_write(problem, path, format, &error) &&
              !sheaf_problem_read(path, &back, &error),
          error.message);
  const sheaf_arrays *a = sheaf_problem_arrays(problem), *b = sheaf_problem_arrays(back);
  require(!memcmp(a, b, offsetof(sheaf_arrays, poses)) &&
              !memcmp(a->poses, b->poses, a->pose_count * sizeof(double[6])) &&
              !memcmp(a->points, b->points, a->point_count * sizeof(double[3])) &&
              !memcmp(a->pixels, b->pixels, a->observation_count * sizeof(double[2])),
          "what is written reads back the same");
  sheaf_problem_free(back);
}

/* The other formats need only not crash. The input chooses one, which keeps runs short. */
static void convert_somehow(const sheaf_problem *problem) {
  const sheaf_arrays *arrays = sheaf_problem_arrays(problem);
  const sheaf_format format =
      (sheaf_format)(SHEAF_FORMAT_BAL + (arrays->point_count + arrays->pose_count) % 5);
  char path[32];
  snprintf(path, sizeof path, "converted%d", format);
  sheaf_error error;
  const sheaf_status status = sheaf_problem_write(problem, path, format, &error);
  require(status == SHEAF_OK || status == SHEAF_UNSUPPORTED, error.message);
}

void fuzz_problem(const char *path) {
  sheaf_problem *problem, *copy;
  sheaf_error error;
  const sheaf_status status = sheaf_problem_read(path, &problem, &error);
  if (status != SHEAF_OK) {
    require(!problem && (status == SHEAF_BAD_INPUT || status == SHEAF_UNSUPPORTED) &&
                !strncmp(error.message, path, strlen(path)),
            error.message);
    return;
  }
  require(!sheaf_problem_create(sheaf_problem_arrays(problem), &copy, &error), error.message);
  check_round_trip(problem);
  convert_somehow(problem);
  sheaf_problem_free(copy);
  sheaf_problem_free(problem);
}
