#include "formats/draft.h"

#include "problem/storage.h"
#include "support/error.h"

#include <stdlib.h>

#define LISTS_OF_EXTRAS(e)                                                                         \
  &(e)->colours, &(e)->keys, &(e)->rotations, &(e)->cameras, &(e)->images, &(e)->names,            \
      &(e)->features, &(e)->point_ids, &(e)->rigs, &(e)->frames, &(e)->sensors
#define LISTS_OF_DRAFT(d)                                                                          \
  &(d)->poses, &(d)->pose_cameras, &(d)->camera_models, &(d)->intrinsics, &(d)->points,            \
      &(d)->observation_poses, &(d)->observation_points, &(d)->pixels,                             \
      LISTS_OF_EXTRAS(&(d)->extras)

static void free_lists(Buffer *const *lists) {
  for (; *lists; lists++) buffer_free(*lists);
}

static void free_extras(void *extras) {
  free_lists((Buffer *[]){LISTS_OF_EXTRAS((Extras *)extras), NULL});
  free(extras);
}

void draft_add_observation(Draft *draft, int64_t pose, int64_t point, int64_t key,
                           const double pixel[2]) {
  const int32_t narrow[] = {(int32_t)pose, (int32_t)point, (int32_t)key};
  APPEND(draft->observation_poses, narrow[0]);
  APPEND(draft->observation_points, narrow[1]);
  APPEND(draft->extras.keys, narrow[2]);
  put_bytes(&draft->pixels, pixel, 2 * sizeof *pixel);
}

sheaf_status draft_status(Draft *draft, sheaf_error *error) {
  Buffer *const lists[] = {LISTS_OF_DRAFT(draft), NULL};
  for (int i = 0; lists[i]; i++) TRY(buffer_status(lists[i], "the problem", error));
  return SHEAF_OK;
}

static void *take(Buffer *buffer) {
  void *bytes = buffer->bytes;
  *buffer = (Buffer){0};
  return bytes;
}

static sheaf_status hand_over(Draft *draft, sheaf_format format, sheaf_problem **made,
                              sheaf_error *error) {
  TRY(draft_status(draft, error));
  const ProblemSize size = {COUNT(draft->pose_cameras, int32_t),
                            COUNT(draft->camera_models, int32_t), COUNT(draft->points, double[3]),
                            COUNT(draft->pixels, double[2])};
  if (size.poses > PROBLEM_MAX_PARTS || size.cameras > PROBLEM_MAX_PARTS ||
      size.points > PROBLEM_MAX_PARTS || size.observations > PROBLEM_MAX_OBSERVATIONS)
    return fail(error, SHEAF_BAD_INPUT,
                "the model has more than %d images, cameras or points, or %d observations",
                PROBLEM_MAX_PARTS, PROBLEM_MAX_OBSERVATIONS);
  TRY(problem_new(draft->intrinsics_stride, format, made, error));
  sheaf_problem *problem = *made;
  Extras *extras = problem->extras = malloc(sizeof *extras);
  if (!extras) return fail_host_memory(error, sizeof *extras, "the problem");
  problem->free_extras = free_extras;
  *extras = draft->extras;
  draft->extras = (Extras){0};
  problem->poses = take(&draft->poses);
  problem->pose_cameras = take(&draft->pose_cameras);
  problem->camera_models = take(&draft->camera_models);
  problem->intrinsics = take(&draft->intrinsics);
  problem->points = take(&draft->points);
  problem->observation_poses = take(&draft->observation_poses);
  problem->observation_points = take(&draft->observation_points);
  problem->pixels = take(&draft->pixels);
  return problem_resize(problem, size, error);
}

sheaf_status draft_finish(Draft *draft, sheaf_status status, sheaf_format format,
                          sheaf_problem **problem, sheaf_error *error) {
  if (status == SHEAF_OK) status = hand_over(draft, format, problem, error);
  free_lists((Buffer *[]){LISTS_OF_DRAFT(draft), NULL});
  return status;
}
