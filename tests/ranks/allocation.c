/* Whichever allocation fails, a rank reports it and leaks nothing. */
#include "support/allocation_faults.h"
#include "support/scenes.h"
#include "support/testing.h"

#include <sheaf/ranks.h>

typedef struct Task {
  sheaf_problem *problem;
  sheaf_options *options;
} Task;

static sheaf_status solve_on_one_rank(void *user, sheaf_error *error) {
  const Task *task = user;
  sheaf_solver *solver = NULL;
  sheaf_status status = sheaf_solver_create_on_ranks(task->problem, task->options,
                                                     &(sheaf_ranks){.count = 1}, &solver, error);
  if (status == SHEAF_OK) status = sheaf_solver_solve(solver, error);
  sheaf_solver_free(solver);
  return status;
}

static void every_allocation_may_fail(void **state) {
  (void)state;
  Task task = {make_scene((SceneRecipe){.poses = 4, .points = 30, .noise = 1, .disturbance = 1}),
               make_options("num_threads=1 num_iterations=2")};
  assert_true(fail_each_allocation(solve_on_one_rank, &task) > 10);
  sheaf_options_free(task.options);
  sheaf_problem_free(task.problem);
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(every_allocation_may_fail)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
